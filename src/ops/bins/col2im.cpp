#include "cltally/col2im.hpp"

#include <algorithm>
#include <array>

#include "core/types.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

/// Within these limits no size or position overflows.
constexpr std::uint64_t max_step = 1U << 30U;
constexpr std::uint64_t max_size = std::uint64_t{1} << 39U;

struct Geometry {
  /// Missing outer axes have one pixel and one window.
  std::array<WindowAxis, 3> axes;
  std::array<std::uint64_t, 3> counts;
  std::uint64_t offsets = 1;
  std::uint64_t pixels = 1;
  /// For each image.
  std::uint64_t values = 1;
};

void multiply(std::uint64_t& product, std::uint64_t factor, std::uint64_t limit, const char* things) {
  if (factor != 0 && product > limit / factor) {
    throw UsageError(std::string("axes: they make more than ") + std::to_string(limit) + " " + things);
  }
  product *= factor;
}

std::uint64_t count_windows(const WindowAxis& axis) {
  const auto require = [](const char* name, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
    if (value >= least && value <= most) return;
    throw UsageError(std::string(name) + ": " + std::to_string(value) + " is not from " +
                     std::to_string(least) + " to " + std::to_string(most));
  };
  require("image", axis.image, 1, max_size);
  require("window", axis.window, 1, max_step);
  require("padding", axis.padding, 0, max_step);
  require("stride", axis.stride, 1, max_step);
  require("dilation", axis.dilation, 1, max_step);
  const std::uint64_t span = (axis.window - 1) * axis.dilation + 1;
  const std::uint64_t padded = axis.image + 2 * axis.padding;
  if (span > padded) {
    throw UsageError("axes: no window fits; one spans " + std::to_string(span) + ", and the padded image " +
                     std::to_string(padded));
  }
  return (padded - span) / axis.stride + 1;
}

Geometry geometry_of(const std::vector<WindowAxis>& axes) {
  if (axes.empty() || axes.size() > 3)
    throw UsageError("axes: there are " + std::to_string(axes.size()) + ", not one to three");
  Geometry geometry{};
  geometry.axes.fill({.image = 1, .window = 1});
  std::ranges::copy_backward(axes, geometry.axes.end());
  for (std::size_t k = 0; k < 3; ++k) {
    const WindowAxis& axis = geometry.axes[k];
    geometry.counts[k] = count_windows(axis);
    multiply(geometry.offsets, axis.window, max_step, "offsets in a window");
    multiply(geometry.pixels, axis.image, max_size, "pixels in an image");
    multiply(geometry.values, geometry.counts[k], max_size, "values for an image");
    multiply(geometry.values, axis.window, max_size, "values for an image");
  }
  return geometry;
}

std::string listed(const Geometry& geometry, std::uint64_t WindowAxis::*field) {
  return std::to_string(geometry.axes[0].*field) + ", " + std::to_string(geometry.axes[1].*field) + ", " +
         std::to_string(geometry.axes[2].*field);
}

AnyArray run_col2im(const Queue& queue, const AnyInput& values, const std::vector<WindowAxis>& axes,
                    const AnyArray* out, Col2imOptions options) {
  const Geometry geometry = geometry_of(axes);
  require_scalars(values.type(), "values");
  if (values.size() % geometry.values != 0) {
    throw UsageError("values: its " + std::to_string(values.size()) + " elements are not whole images of " +
                     std::to_string(geometry.values));
  }
  std::uint64_t pixels = geometry.pixels;
  multiply(pixels, values.size() / geometry.values, max_size, "pixels");
  if (out == nullptr && options.add) throw UsageError("add: there is no output to add to; use col2im_into");
  if (out != nullptr) require_same_size("out", out->size(), "the result", pixels);
  const std::optional<Type> named = options.type;
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = result_type(values.type(), options.type);

  Call call(queue, options.after);
  call.reads(node_of(values), "values");
  if (out != nullptr) call.writes(*out, "out", options.add ? Use::update : Use::overwrite);
  const AnyArray result = out != nullptr ? *out : call.new_result(type, pixels);
  check_ids(call);

  const bool is_padded_far = std::ranges::any_of(
      axes, [](const WindowAxis& axis) { return axis.image + 2 * axis.padding > INT32_MAX; });
  const KernelTuning& tuning = call.tuning().bins.col2im;
  Program program(
      {.group = static_cast<unsigned>(tuning.group), .registers = static_cast<unsigned>(tuning.registers)});
  program.input("term", node_of(values)).output("result", {result}).define("AXES", axes.size());
  program.define("WINDOW", listed(geometry, &WindowAxis::window))
      .define("STRIDE", listed(geometry, &WindowAxis::stride));
  program.define("PADDING", listed(geometry, &WindowAxis::padding))
      .define("DILATION", listed(geometry, &WindowAxis::dilation));
  program.define("OFFSETS", geometry.offsets).define("BY_OFFSET", options.layout == WindowLayout::by_offset);
  program.define("LONG_INPUT", is_padded_far || std::max(pixels, values.size()) > INT32_MAX)
      .file("bins/col2im.cl");
  const Chunks chunks = split(call, pixels, program.shape(), tuning);
  const bool may_overflow =
      must_fit(values.type(), type, named) && (options.add || values.type().size() == 8);
  const Buffer overflow = may_overflow ? call.overflow_record() : nullptr;
  call.launch(program, "col2im", chunks.count, pixels, chunks.length, geometry.axes[0].image,
              geometry.axes[1].image, geometry.axes[2].image, geometry.counts[0], geometry.counts[1],
              geometry.counts[2], options.add, overflow, call.fault());
  return call.finish(result);
}

}  // namespace
}  // namespace detail

AnyArray col2im(const Queue& queue, const AnyInput& values, const std::vector<WindowAxis>& axes,
                const Col2imOptions& options) {
  return detail::run_col2im(queue, values, axes, nullptr, options);
}

AnyArray col2im_into(const Queue& queue, const AnyInput& values, const std::vector<WindowAxis>& axes,
                     const AnyArray& out, const Col2imOptions& options) {
  return detail::run_col2im(queue, values, axes, &out, options);
}

}  // namespace cltally
