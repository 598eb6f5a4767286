#include "cltally/segments.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "ops/fold/fold.hpp"
#include "ops/select/selecting.hpp"

namespace cltally {
namespace detail {
namespace {

template <class Options>
Fold reduction_of(const AnyInput& values, const Options& options) {
  Fold fold = {
      .terms = node_of(values), .op = options.op, .precision = options.precision, .ddof = options.ddof};
  if constexpr (requires { options.layout; }) fold.out_layout = options.layout;
  return fold;
}

Fold scan_of(const AnyInput& values, const SegmentScanOptions& options) {
  return {.terms = node_of(values),
          .op = options.op,
          .precision = options.precision,
          .is_scan = true,
          .exclusive = options.exclusive,
          .out_layout = options.layout};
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

Segments Segments::along(std::vector<std::uint64_t> shape, const std::vector<int>& axes) {
  detail::element_count(shape, "shape");
  const auto rank = static_cast<int>(shape.size());
  Segments segments;
  segments.is_folded_.resize(shape.size());
  for (const int axis : axes) {
    if (axis < -rank || axis >= rank) {
      throw UsageError("axes: there is no axis " + std::to_string(axis) + " in an array of " +
                       std::to_string(rank) + " dimensions");
    }
    auto is_folded = segments.is_folded_[static_cast<std::size_t>(axis < 0 ? axis + rank : axis)];
    if (is_folded) throw UsageError("axes: axis " + std::to_string(axis) + " is repeated");
    is_folded = true;
  }
  segments.count_ = 1;
  for (std::size_t d = 0; d < shape.size(); ++d) segments.count_ *= segments.is_folded_[d] ? 1 : shape[d];
  segments.shape_ = std::move(shape);
  return segments;
}

Segments Segments::rows(std::uint64_t rows, std::uint64_t columns) { return along({rows, columns}, {1}); }
Segments Segments::columns(std::uint64_t rows, std::uint64_t columns) { return along({rows, columns}, {0}); }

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
  if (options.totals_into) fold.implied = options.totals_into->type();
  const Type type = fold.settle_result(options.type);

  Call call(queue, options.after);
  declare_inputs(call, fold);
  const auto column = [&](const std::optional<AnyArray>& into, const char* argument, Type element) {
    if (into) call.writes(into->slice(0, capacity), argument);
    return into ? *into : call.new_result(element, fold.slots);
  };
  const AnyArray run_keys = column(options.keys_into, "keys_into", keys.type());
  const AnyArray totals = column(options.totals_into, "totals_into", type);
  const AnyArray needed = call.new_result(Scalar::u64, 1);
  launch_fold(call, fold, {.result = totals, .keys = run_keys, .needed = needed});
  return finish_selection(call, {{run_keys, totals}, needed, capacity});
}

}  // namespace cltally
