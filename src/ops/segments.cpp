#include "cltally/segments.hpp"

#include <algorithm>

#include "core/types.hpp"
#include "ops/fold.hpp"
#include "ops/selecting.hpp"

namespace cltally {
namespace detail {
namespace {

template <class Options>
Fold reduction_of(const AnyInput& values, const Options& options) {
  return {.terms = node_of(values), .op = options.op, .precision = options.precision};
}

Fold scan_of(const AnyInput& values, const SegmentScanOptions& options) {
  return {.terms = node_of(values),
          .op = options.op,
          .precision = options.precision,
          .is_scan = true,
          .exclusive = options.exclusive};
}

Fold divided(Fold fold, const Segments& segments) {
  fold.divide(segments);
  return fold;
}

Fold keyed(Fold fold, const AnyInput& keys) {
  require_scalars(keys.type(), "keys");
  require_same_size("keys", keys.size(), "values", fold.terms->size);
  fold.cuts = Cuts::keys;
  fold.cut = node_of(keys);
  return fold;
}

}  // namespace
}  // namespace detail

Segments Segments::by_offsets(const AnyArray& offsets) {
  detail::require_indices(offsets.type(), 0, "offsets");
  if (offsets.empty()) throw UsageError("offsets: there must be one more than there are segments");
  Segments segments;
  segments.offsets_ = offsets;
  segments.count_ = offsets.size() - 1;
  return segments;
}

Segments Segments::rows(std::uint64_t rows, std::uint64_t columns) {
  if (rows > INT64_MAX / std::max<std::uint64_t>(columns, 1) || columns > INT64_MAX) {
    throw UsageError("rows: " + std::to_string(rows) + " by " + std::to_string(columns) + " is too large");
  }
  Segments segments;
  segments.count_ = rows;
  segments.length_ = columns;
  return segments;
}

Segments Segments::columns(std::uint64_t rows, std::uint64_t columns) {
  Segments segments = Segments::rows(rows, columns);
  std::swap(segments.count_, segments.length_);
  segments.are_columns_ = true;
  return segments;
}

AnyArray reduce_segments(const Queue& queue, const AnyInput& values, const Segments& segments,
                         const SegmentReduceOptions& options) {
  const detail::Fold fold = detail::divided(detail::reduction_of(values, options), segments);
  return run_fold(queue, fold, nullptr, options.type, options.after);
}

AnyArray reduce_segments_into(const Queue& queue, const AnyInput& values, const Segments& segments,
                              const AnyArray& out, const SegmentReduceOptions& options) {
  const detail::Fold fold = detail::divided(detail::reduction_of(values, options), segments);
  return run_fold(queue, fold, &out, options.type, options.after);
}

AnyArray scan_segments(const Queue& queue, const AnyInput& values, const Segments& segments,
                       const SegmentScanOptions& options) {
  const detail::Fold fold = detail::divided(detail::scan_of(values, options), segments);
  return run_fold(queue, fold, nullptr, options.type, options.after);
}

AnyArray scan_segments_into(const Queue& queue, const AnyInput& values, const Segments& segments,
                            const AnyArray& out, const SegmentScanOptions& options) {
  const detail::Fold fold = detail::divided(detail::scan_of(values, options), segments);
  return run_fold(queue, fold, &out, options.type, options.after);
}

AnyArray scan_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                     const SegmentScanOptions& options) {
  const detail::Fold fold = detail::keyed(detail::scan_of(values, options), keys);
  return run_fold(queue, fold, nullptr, options.type, options.after);
}

AnyArray scan_by_key_into(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                          const AnyArray& out, const SegmentScanOptions& options) {
  const detail::Fold fold = detail::keyed(detail::scan_of(values, options), keys);
  return run_fold(queue, fold, &out, options.type, options.after);
}

Selection reduce_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                        const ReduceByKeyOptions& options) {
  using namespace detail;
  Fold fold = keyed(reduction_of(values, options), keys);
  require_holds(options.keys_into, keys.type(), "keys_into");
  const std::uint64_t capacity =
      checked_capacity({options.keys_into, options.totals_into}, options.capacity).value_or(keys.size());
  fold.slots = std::min(capacity, keys.size());
  std::optional<Type> wanted = options.type;
  if (options.totals_into) settle_type(wanted, options.totals_into->type());
  const Type type = fold.result_type(wanted);

  Call call(queue, options.after);
  declare_inputs(call, fold);
  const auto column = [&](const std::optional<AnyArray>& into, const char* argument, Type element) {
    if (into) call.writes(into->slice(0, capacity), argument);
    return into ? *into : call.new_result(element, fold.slots);
  };
  const AnyArray run_keys = column(options.keys_into, "keys_into", keys.type());
  const AnyArray totals = column(options.totals_into, "totals_into", type);
  const AnyArray needed = call.new_result(Scalar::u64, 1);
  launch_fold(call, fold, {totals, run_keys, needed});
  return finish_selection(call, {{run_keys, totals}, needed, capacity});
}

}  // namespace cltally
