// Reductions and scans, whole and in segments.
#include "bindings.hpp"
#include "cltally/dot.hpp"
#include "cltally/moments.hpp"
#include "cltally/scan.hpp"
#include "cltally/segments.hpp"
#include "cltally/sum.hpp"
#include "cltally/summary.hpp"

namespace cltally::python {
namespace {

/// `first_byte` is where in its record the number lies that Python's function gives.
template <class T>
void bind_future(nb::module_& module, const char* name, unsigned first_byte = 0) {
  nb::class_<Future<T>>(module, name)
      .def("get", &Future<T>::get, WithoutGil())
      .def_prop_ro("event", &Future<T>::event, nb::rv_policy::copy)
      .def_prop_ro("record", &detail::Futures::record<T>, nb::rv_policy::copy)
      .attr("first_byte") = first_byte;
}

template <class Result,
          Future<std::optional<Result>> (*find)(const Queue&, const AnyInput&, const ExtremeOptions&)>
auto extreme(const Queue& queue, const AnyInput& values, const WaitList& after) {
  return find(queue, values, {.after = after});
}

void bind_results(nb::module_& module) {
  nb::class_<Extremum<Value>>(module, "Extremum")
      .def_ro("position", &Extremum<Value>::position)
      .def_ro("id", &Extremum<Value>::id)
      .def_ro("value", &Extremum<Value>::value);
  nb::class_<Summary<Value>>(module, "Summary")
      .def_ro("count", &Summary<Value>::count)
      .def_ro("sum", &Summary<Value>::sum)
      .def_ro("min", &Summary<Value>::min)
      .def_ro("max", &Summary<Value>::max);
  bind_future<Value>(module, "FutureValue");
  bind_future<MaybeValue>(module, "FutureExtreme", 2 * sizeof(std::uint64_t));
  bind_future<std::optional<Extremum<Value>>>(module, "FutureExtremum");
  bind_future<Summary<Value>>(module, "FutureSummary");
}

void bind_whole(nb::module_& module) {
  module.def(
      "sum",
      [](const Queue& queue, const AnyInput& values, const MaybeType& type, Precision precision,
         const WaitList& after) {
        return sum(queue, values, {type, precision, after});
      },
      WithoutGil());
  module.def(
      "dot",
      [](const Queue& queue, const AnyInput& a, const AnyInput& b, const MaybeType& type,
         const WaitList& after) {
        return dot(queue, a, b, {type, after});
      },
      WithoutGil());
  module.def(
      "summarize",
      [](const Queue& queue, const AnyInput& values, const MaybeType& type, const WaitList& after) {
        return summarize(queue, values, {type, after});
      },
      WithoutGil());
  module.def("min", extreme<Value, min>, WithoutGil());
  module.def("max", extreme<Value, max>, WithoutGil());
  module.def("argmin", extreme<Extremum<Value>, argmin>, WithoutGil());
  module.def("argmax", extreme<Extremum<Value>, argmax>, WithoutGil());
  module.def(
      "scan",
      [](const Queue& queue, const AnyInput& values, const MaybeArray& out, Flag exclusive,
         const MaybeValue& initial, const MaybeType& type, Precision precision, const WaitList& after) {
        const ScanOptions options = {exclusive, initial, type, precision, after};
        return out ? scan_into(queue, values, *out, options) : scan(queue, values, options);
      },
      WithoutGil());
  module.def(
      "reduce",
      [](const Queue& queue, const AnyInput& values, const Operator& op, const MaybeValue& initial,
         const WaitList& after) {
        return reduce(queue, values, op, {initial, after});
      },
      WithoutGil());
  module.def(
      "scan_with",
      [](const Queue& queue, const AnyInput& values, const Operator& op, const MaybeArray& out,
         Flag exclusive, const MaybeValue& initial, const WaitList& after) {
        const OperatorScanOptions options = {exclusive, initial, after};
        return out ? scan_into(queue, values, op, *out, options) : scan(queue, values, op, options);
      },
      WithoutGil());
}

void bind_segments(nb::module_& module) {
  nb::class_<Segments>(module, "Segments")
      .def_static("by_offsets", Segments::by_offsets)
      .def_static("along", Segments::along);
  module.def(
      "reduce_segments",
      [](const Queue& queue, const AnyInput& values, const Segments& segments, const MaybeArray& out,
         const MaybeLayout& layout, const Combiner& op, const MaybeType& type, Precision precision,
         std::uint64_t ddof, const WaitList& after) {
        const SegmentReduceOptions options = {op, type, precision, layout, ddof, after};
        return out ? reduce_segments_into(queue, values, segments, *out, options)
                   : reduce_segments(queue, values, segments, options);
      },
      WithoutGil());
  nb::class_<Moments>(module, "Moments").def_prop_ro("arrays", [](const Moments& found) {
    return std::vector<AnyArray>{found.count, found.mean, found.variance, found.deviation};
  });
  module.def(
      "moments",
      [](const Queue& queue, const AnyInput& values, const Segments& segments, std::uint64_t ddof,
         const MaybeType& type, const WaitList& after) {
        return moments(queue, values, segments, {ddof, type, after});
      },
      WithoutGil());
  module.def(
      "scan_segments",
      [](const Queue& queue, const AnyInput& values, const Segments& segments, const MaybeArray& out,
         const MaybeLayout& layout, const Combiner& op, Flag exclusive, const MaybeType& type,
         Precision precision, const WaitList& after) {
        const SegmentScanOptions options = {op, exclusive, type, precision, layout, after};
        return out ? scan_segments_into(queue, values, segments, *out, options)
                   : scan_segments(queue, values, segments, options);
      },
      WithoutGil());
  module.def(
      "reduce_by_key",
      [](const Queue& queue, const AnyInput& keys, const AnyInput& values, const MaybeArray& keys_into,
         const MaybeArray& totals_into, const Combiner& op, const MaybeType& type, Precision precision,
         MaybeSize capacity, std::uint64_t ddof, const WaitList& after) {
        return reduce_by_key(queue, keys, values,
                             {op, keys_into, totals_into, type, precision, capacity, ddof, after});
      },
      WithoutGil());
  module.def(
      "scan_by_key",
      [](const Queue& queue, const AnyInput& keys, const AnyInput& values, const MaybeArray& out,
         const Combiner& op, Flag exclusive, const MaybeType& type, Precision precision,
         const WaitList& after) {
        const SegmentScanOptions options = {op, exclusive, type, precision, std::nullopt, after};
        return out ? scan_by_key_into(queue, keys, values, *out, options)
                   : scan_by_key(queue, keys, values, options);
      },
      WithoutGil());
}

}  // namespace

void bind_totals(nb::module_& module) {
  nb::enum_<Precision>(module, "Precision").value("exact", Precision::exact).value("fast", Precision::fast);
  nb::enum_<Reduction>(module, "Reduction")
      .value("sum", Reduction::sum)
      .value("min", Reduction::min)
      .value("max", Reduction::max)
      .value("argmin", Reduction::argmin)
      .value("argmax", Reduction::argmax)
      .value("count", Reduction::count)
      .value("mean", Reduction::mean)
      .value("var", Reduction::variance)
      .value("std", Reduction::deviation);
  nb::class_<Operator>(module, "Operator").def(nb::init<std::string, std::string, std::string>());
  bind_results(module);
  bind_whole(module);
  bind_segments(module);
}

}  // namespace cltally::python
