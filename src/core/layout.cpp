#include "core/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "cltally/error.hpp"
#include "core/access.hpp"
#include "core/types.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr unsigned max_rank = 16;

std::uint64_t magnitude(std::int64_t step) {
  return step < 0 ? 0 - static_cast<std::uint64_t>(step) : static_cast<std::uint64_t>(step);
}

}  // namespace

std::uint64_t element_count(const std::vector<std::uint64_t>& shape, const char* argument) {
  std::uint64_t count = 1;
  // An empty array's other axes are checked too, as they make the shape of its results.
  for (const std::uint64_t length : shape) {
    if (length == 0) continue;
    count = count > UINT64_MAX / length ? UINT64_MAX : count * length;
    require_length(count, argument);
  }
  return std::ranges::count(shape, 0) != 0 ? 0 : count;
}

std::vector<std::int64_t> dense_strides(const std::vector<std::uint64_t>& shape) {
  std::vector<std::int64_t> strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t d = shape.size(); d-- > 0;) {
    strides[d] = stride;
    stride *= static_cast<std::int64_t>(shape[d]);
  }
  return strides;
}

Layout checked_layout(Layout layout, std::uint64_t size, const char* argument) {
  const auto refuse = [&](const std::string& reason) { throw UsageError(argument + (": " + reason)); };
  const bool is_empty = element_count(layout.shape, argument) == 0;
  if (!layout.strides.empty() && layout.strides.size() != layout.shape.size()) {
    refuse("it has " + std::to_string(layout.strides.size()) + " strides for " +
           std::to_string(layout.shape.size()) + " axes");
  }
  if (layout.strides.empty() || is_empty) layout.strides = dense_strides(layout.shape);
  if (is_empty) return {layout.shape, layout.strides, 0};

  const std::string outside = "it reaches outside the " + std::to_string(size) + " elements that there are";
  if (layout.first >= size) refuse(outside);
  std::uint64_t before = layout.first;
  std::uint64_t beyond = size - 1 - layout.first;
  for (const Axis& axis : axes_of(layout)) {
    std::uint64_t& room = axis.step < 0 ? before : beyond;
    if (axis.length > 1 && magnitude(axis.step) > room / (axis.length - 1)) refuse(outside);
    room -= magnitude(axis.step) * (axis.length - 1);
  }
  return layout;
}

void require_apart(const Layout& layout, const char* argument) {
  if (is_dense(layout)) return;
  std::vector<Axis> axes = axes_of(layout);
  merge_axes(axes);
  sort_by_step(axes);
  std::uint64_t reach = 0;
  for (const Axis& axis : axes) {
    if (magnitude(axis.step) <= reach) {
      throw UsageError(std::string(argument) +
                       ": with these strides, results could be written over each other");
    }
    reach += magnitude(axis.step) * (axis.length - 1);
  }
}

std::vector<Axis> axes_of(const Layout& layout) {
  std::vector<Axis> axes;
  for (std::size_t d = layout.shape.size(); d-- > 0;) axes.push_back({layout.shape[d], layout.strides[d]});
  return axes;
}

void merge_axes(std::vector<Axis>& axes) {
  std::erase_if(axes, [](const Axis& axis) { return axis.length == 1; });
  for (std::size_t d = 1; d < axes.size();) {
    Axis& inner = axes[d - 1];
    const auto length = static_cast<std::int64_t>(inner.length);
    if (axes[d].step == inner.step * length && axes[d].out_step == inner.out_step * length) {
      inner.length *= axes[d].length;
      axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(d));
    } else {
      ++d;
    }
  }
}

void sort_by_step(std::vector<Axis>& axes) {
  if (axes.size() < 2) return;
  std::ranges::stable_sort(axes, {}, [](const Axis& axis) { return magnitude(axis.step) - 1; });
}

void turn_forwards(std::vector<Axis>& axes, std::uint64_t& first) {
  for (Axis& axis : axes) {
    if (axis.step >= 0 || axis.length < 2) continue;
    axis.step = -axis.step;
    first -= magnitude(axis.step) * (axis.length - 1);
  }
}

bool is_dense(const Layout& layout) {
  if (std::ranges::count(layout.shape, 0) != 0) return true;
  std::vector<Axis> axes = axes_of(layout);
  merge_axes(axes);
  return axes.empty() || (axes.size() == 1 && axes[0].step == 1);
}

unsigned rank_class(const std::vector<Axis>& axes) {
  if (axes.size() <= max_rank) return std::bit_ceil(static_cast<unsigned>(axes.size()));
  throw UsageError("shape: it has " + std::to_string(axes.size()) + " axes that cannot be joined, and " +
                   std::to_string(max_rank) + " are the most; make a contiguous copy");
}

unsigned shared_rank(const std::vector<Axis>& axes) { return std::max(rank_class(axes), 2U); }

Node view_node(const Node& viewed, Layout layout) {
  const std::uint64_t size = element_count(layout.shape, "shape");
  if (is_dense(layout)) {
    if (size == viewed->size) return viewed;
    if (viewed->array) return node_of(viewed->array->slice(layout.first, size));
  }
  std::vector<Axis> axes = axes_of(layout);
  merge_axes(axes);
  const unsigned rank = shared_rank(axes);
  axes.resize(rank, {1, 0});
  std::array<std::int64_t, max_rank> lengths{};
  std::array<std::int64_t, max_rank> steps{};
  for (unsigned d = 0; d < rank; ++d) {
    lengths.at(d) = static_cast<std::int64_t>(std::max<std::uint64_t>(axes[d].length, 1));
    steps.at(d) = axes[d].step;
  }
  const Type vector(Scalar::i64, rank);
  std::vector<Argument> arguments = {{"first", Value(layout.first)},
                                     {"lengths", Value(vector, lengths.data())},
                                     {"steps", Value(vector, steps.data())}};
  return make_node({.file = "operands/view.cl",
                    .type = viewed->type,
                    .size = size,
                    .parts = {{"viewed", viewed}},
                    .arguments = std::move(arguments),
                    .constants = {{"rank", rank}},
                    .layout = std::move(layout)});
}

Node in_memory_order(const Node& input) {
  if (!input->layout) return input;
  std::vector<Axis> axes = axes_of(*input->layout);
  Layout sorted = {{}, {}, input->layout->first};
  turn_forwards(axes, sorted.first);
  sort_by_step(axes);
  for (std::size_t d = axes.size(); d-- > 0;) {
    sorted.shape.push_back(axes[d].length);
    sorted.strides.push_back(axes[d].step);
  }
  return view_node(input->part("viewed"), std::move(sorted));
}

}  // namespace detail

AnyInput view(const AnyInput& input, Layout layout) {
  using namespace detail;
  return Access::make<AnyInput>(
      view_node(node_of(input), checked_layout(std::move(layout), input.size(), "layout")));
}

}  // namespace cltally
