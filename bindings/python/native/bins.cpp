// Bincount and its relatives.
#include "bindings.hpp"
#include "cltally/bincount.hpp"
#include "cltally/col2im.hpp"
#include "cltally/histogram.hpp"
#include "cltally/moments.hpp"
#include "cltally/plan.hpp"
#include "cltally/scatter.hpp"

namespace cltally::python {
namespace {

using WindowRow = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>;

/// The index's shape, and the axis.
using MaybeAxis = std::optional<std::tuple<std::vector<std::uint64_t>, std::size_t>>;

template <class Options>
Options completed(Options options, const MaybeAxis& axis, const WaitList& after) {
  if (axis) std::tie(options.shape, options.axis) = *axis;
  options.after = after;
  return options;
}

void bind_indexed(nb::module_& module) {
  module.def(
      "bincount",
      [](const Queue& queue, const AnyInput& index, const MaybeInput& weights, const MaybeArray& out,
         MaybeSize bins, std::uint64_t columns, const MaybeArray& rows, int base, OutOfRange out_of_range,
         Flag add, const MaybeType& type, const MaybeAxis& axis, const WaitList& after) {
        const auto options =
            completed<BincountOptions>({bins, columns, rows, base, out_of_range, add, type}, axis, after);
        if (!weights)
          return out ? bincount_into(queue, index, *out, options) : bincount(queue, index, options);
        return out ? bincount_into(queue, index, *weights, *out, options)
                   : bincount(queue, index, *weights, options);
      },
      WithoutGil());

  nb::enum_<ScatterOp>(module, "ScatterOp")
      .value("min", ScatterOp::min)
      .value("max", ScatterOp::max)
      .value("argmin", ScatterOp::argmin)
      .value("argmax", ScatterOp::argmax)
      .value("mean", ScatterOp::mean)
      .value("count", ScatterOp::count)
      .value("var", ScatterOp::variance)
      .value("std", ScatterOp::deviation)
      .value("median", ScatterOp::median);
  module.def(
      "scatter",
      [](const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
         const MaybeArray& out, MaybeSize bins, std::uint64_t columns, const MaybeArray& rows, int base,
         OutOfRange out_of_range, Flag add, const MaybeValue& empty, const MaybeType& type,
         const MaybeAxis& axis, std::uint64_t ddof, Flag include_self, const WaitList& after) {
        const auto options = completed<ScatterOptions>(
            {bins, columns, rows, base, out_of_range, add, empty, type, {}, 0, ddof, include_self}, axis,
            after);
        return out ? scatter_into(queue, index, values, op, *out, options)
                   : scatter(queue, index, values, op, options);
      },
      WithoutGil());
  module.def(
      "scatter_moments",
      [](const Queue& queue, const AnyInput& index, const AnyInput& values, MaybeSize bins,
         std::uint64_t columns, const MaybeArray& rows, int base, OutOfRange out_of_range,
         const MaybeValue& empty, const MaybeType& type, const MaybeAxis& axis, std::uint64_t ddof,
         const WaitList& after) {
        return scatter_moments(
            queue, index, values,
            completed<ScatterOptions>(
                {bins, columns, rows, base, out_of_range, false, empty, type, {}, 0, ddof}, axis, after));
      },
      WithoutGil());

  nb::class_<Plan>(module, "Plan")
      .def_static(
          "of",
          [](const Queue& queue, const AnyInput& index, MaybeSize bins, const MaybeInput& coefficients,
             int base, OutOfRange out_of_range, const WaitList& after) {
            return Plan(queue, index, {bins, coefficients, base, out_of_range, after});
          },
          WithoutGil())
      .def_static(
          "from_csr",
          [](const Queue& queue, const AnyInput& offsets, const AnyInput& ids, std::uint64_t size,
             const MaybeInput& coefficients, const WaitList& after) {
            return Plan::from_csr(queue, offsets, ids, size, {.coefficients = coefficients, .after = after});
          },
          WithoutGil())
      .def_prop_ro("bins", &Plan::bins)
      .def(
          "apply",
          [](const Plan& plan, const Queue& queue, const AnyInput& weights, const MaybeArray& out,
             std::uint64_t columns, Flag add, const MaybeType& type, const WaitList& after) {
            const ApplyOptions options = {columns, add, type, after, queue};
            return out ? plan.apply_into(weights, *out, options) : plan(weights, options);
          },
          WithoutGil());
}

void bind_histogram(nb::module_& module) {
  nb::class_<Edges>(module, "Edges")
      .def_static("of",
                  [](Type type, const nb::bytes& values) {
                    return Edges::of(type, values.data(), values.size() / type.size());
                  })
      .def_static(
          "even",
          [](const MaybeType& samples, std::uint64_t bins, const Value& low, const Value& high) {
            return samples ? Edges::for_samples(*samples, bins, {low, high})
                           : Edges::linspace(bins, {low, high});
          },
          WithoutGil())
      .def_prop_ro("bins", &Edges::bins)
      .def_prop_ro("type", &Edges::type)
      .def_prop_ro("raw", [](const Edges& edges) {
        std::string bytes;
        for (std::uint64_t k = 0; k <= edges.bins(); ++k)
          bytes.append(static_cast<const char*>(edges.at(k).data()), edges.type().size());
        return nb::bytes(bytes.data(), bytes.size());
      });
  module.def("require_room_for_histogram", require_room_for_histogram);
  module.def(
      "sample_range",
      [](const Queue& queue, const AnyInput& values, const WaitList& after) {
        const SampleRange range = sample_range(queue, values, after);
        return std::tuple(range.low, range.high);
      },
      WithoutGil());
  module.def(
      "histogram",
      [](const Queue& queue, const std::vector<AnyInput>& values, const std::vector<Edges>& edges,
         const MaybeInput& weights, const MaybeArray& out, std::uint64_t columns, Flag add,
         const MaybeType& type, const WaitList& after) {
        std::vector<HistogramAxis> axes;
        for (std::size_t axis = 0; axis < values.size(); ++axis)
          axes.push_back({values[axis], edges.at(axis)});
        const HistogramOptions options = {weights, columns, add, type, after};
        return out ? histogram_into(queue, axes, *out, options) : histogram(queue, axes, options);
      },
      WithoutGil());
}

void bind_col2im(nb::module_& module) {
  nb::enum_<WindowLayout>(module, "WindowLayout")
      .value("by_window", WindowLayout::by_window)
      .value("by_offset", WindowLayout::by_offset);
  module.def(
      "col2im",
      [](const Queue& queue, const AnyInput& values, const std::vector<WindowRow>& rows,
         const MaybeArray& out, WindowLayout layout, Flag add, const MaybeType& type, const WaitList& after) {
        std::vector<WindowAxis> axes;
        axes.reserve(rows.size());
        for (const auto& [image, window, stride, padding, dilation] : rows) {
          axes.push_back({image, window, stride, padding, dilation});
        }
        const Col2imOptions options = {layout, add, type, after};
        return out ? col2im_into(queue, values, axes, *out, options) : col2im(queue, values, axes, options);
      },
      WithoutGil());
}

}  // namespace

void bind_bins(nb::module_& module) {
  bind_indexed(module);
  bind_histogram(module);
  bind_col2im(module);
}

}  // namespace cltally::python
