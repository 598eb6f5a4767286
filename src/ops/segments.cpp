#include "cltally/segments.hpp"

#include <algorithm>

#include "ops/fold.hpp"

namespace cltally {
namespace detail {
namespace {

Fold reduction_of(const AnyInput& values, const Segments& segments, const SegmentReduceOptions& options) {
  Fold fold = {.terms = node_of(values), .op = options.op, .precision = options.precision};
  fold.divide(segments);
  return fold;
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
  if (keys.type().lanes() != 1) throw UsageError("keys: they must be scalars, not " + keys.type().name());
  if (keys.size() != fold.terms->size) {
    throw UsageError("keys: it has " + std::to_string(keys.size()) + " elements, but values has " +
                     std::to_string(fold.terms->size));
  }
  fold.cuts = Cuts::keys;
  fold.cut = node_of(keys);
  return fold;
}

std::uint64_t checked_capacity(const AnyInput& keys, const ReduceByKeyOptions& options) {
  if (options.keys_into && options.keys_into->type() != keys.type()) {
    throw UsageError("keys_into: it holds " + options.keys_into->type().name() + ", but the keys are " +
                     keys.type().name());
  }
  const std::uint64_t room = std::min(options.keys_into ? options.keys_into->size() : UINT64_MAX,
                                      options.totals_into ? options.totals_into->size() : UINT64_MAX);
  if (options.capacity && *options.capacity > room) {
    throw UsageError("capacity: " + std::to_string(*options.capacity) + " is more than the " +
                     std::to_string(room) + " elements of keys_into or totals_into");
  }
  return options.capacity.value_or(room != UINT64_MAX ? room : keys.size());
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
  return run_fold(queue, detail::reduction_of(values, segments, options), nullptr, options.type,
                  options.after);
}

AnyArray reduce_segments_into(const Queue& queue, const AnyInput& values, const Segments& segments,
                              const AnyArray& out, const SegmentReduceOptions& options) {
  return run_fold(queue, detail::reduction_of(values, segments, options), &out, options.type, options.after);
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
  Fold fold = keyed({.terms = node_of(values), .op = options.op, .precision = options.precision}, keys);
  const std::uint64_t capacity = checked_capacity(keys, options);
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

  return Access::make<Selection>(std::vector{call.finish(run_keys), call.finish(totals)}, call.finish(needed),
                                 capacity);
}

}  // namespace cltally
