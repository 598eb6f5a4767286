#include "arguments.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

Segments detail::c_api::segments_of(const cltally_segments* segments) {
  const cltally_segments& given = required(segments, "segments");
  if (given.division == CLTALLY_BY_OFFSETS) return Segments::by_offsets(stored(given.offsets, "offsets"));
  if (given.offsets != nullptr) refuse("offsets", "only CLTALLY_BY_OFFSETS takes them");
  if (given.division == CLTALLY_EACH_ROW) return Segments::rows(given.rows, given.columns);
  if (given.division == CLTALLY_EACH_COLUMN) return Segments::columns(given.rows, given.columns);
  if (given.division == CLTALLY_ALONG_AXES) {
    return Segments::along(vector_of(given.shape, given.rank, "shape"),
                           vector_of(given.axes, given.axis_count, "axes"));
  }
  refuse("division", std::to_string(given.division) + " is not among its choices");
}

Reduction detail::c_api::reduction_of(cltally_reduction op, const char* argument) {
  return one_of(op, argument,
                {Reduction::sum, Reduction::min, Reduction::max, Reduction::argmin, Reduction::argmax,
                 Reduction::mean, Reduction::count, Reduction::variance, Reduction::deviation});
}

namespace {

Combiner combiner_of(cltally_reduction op, const cltally_operator* custom) {
  if (custom == nullptr) return reduction_of(op, "op");
  if (op != CLTALLY_SUM) refuse("custom", "op is given too");
  return operator_of(custom, "custom");
}

/// Fills the fields that every operation on segments has.
template <class Options, class Given>
Options segment_options(const Given& given) {
  Options options{.op = combiner_of(given.op, given.custom),
                  .type = optional_type(given.type),
                  .precision = precision_of(given.precision),
                  .after = wait_list_of(given.after)};
  if constexpr (requires { given.exclusive; }) options.exclusive = given.exclusive != 0;
  if constexpr (requires { given.ddof; }) options.ddof = given.ddof;
  if constexpr (requires { given.layout; }) {
    if (given.layout != nullptr) options.layout = layout_from(*given.layout);
  }
  return options;
}

}  // namespace

cltally_status cltally_reduce_segments(const cltally_queue* queue, const cltally_array* values,
                                       const cltally_segments* segments,
                                       const cltally_segment_reduce_options* options,
                                       cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const auto ours = segment_options<SegmentReduceOptions>(given);
    const AnyInput terms = input_of(values, "values");
    const Segments parts = segments_of(segments);
    return given.into != nullptr
               ? reduce_segments_into(queue_of(queue), terms, parts, stored(given.into, "into"), ours)
               : reduce_segments(queue_of(queue), terms, parts, ours);
  });
}

cltally_status cltally_scan_segments(const cltally_queue* queue, const cltally_array* values,
                                     const cltally_segments* segments,
                                     const cltally_segment_scan_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const auto ours = segment_options<SegmentScanOptions>(given);
    const AnyInput terms = input_of(values, "values");
    const Segments parts = segments_of(segments);
    return given.into != nullptr
               ? scan_segments_into(queue_of(queue), terms, parts, stored(given.into, "into"), ours)
               : scan_segments(queue_of(queue), terms, parts, ours);
  });
}

cltally_status cltally_scan_by_key(const cltally_queue* queue, const cltally_array* keys,
                                   const cltally_array* values, const cltally_segment_scan_options* options,
                                   cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const auto ours = segment_options<SegmentScanOptions>(given);
    const AnyInput runs = input_of(keys, "keys");
    const AnyInput terms = input_of(values, "values");
    return given.into != nullptr
               ? scan_by_key_into(queue_of(queue), runs, terms, stored(given.into, "into"), ours)
               : scan_by_key(queue_of(queue), runs, terms, ours);
  });
}

cltally_status cltally_reduce_by_key(const cltally_queue* queue, const cltally_array* keys,
                                     const cltally_array* values,
                                     const cltally_reduce_by_key_options* options,
                                     cltally_selection** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    auto ours = segment_options<ReduceByKeyOptions>(given);
    ours.keys_into = optional_stored(given.keys_into, "keys_into");
    ours.totals_into = optional_stored(given.totals_into, "totals_into");
    ours.capacity = optional_count(given.capacity, given.has_capacity);
    return reduce_by_key(queue_of(queue), input_of(keys, "keys"), input_of(values, "values"), ours);
  });
}
