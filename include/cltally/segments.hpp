// Reduce and scan in segments: along axes, between offsets, or in runs of equal keys.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "cltally/operator.hpp"
#include "cltally/select.hpp"
#include "cltally/total.hpp"
#include "cltally/view.hpp"

namespace cltally {

/// Each but count works lane by lane on vectors. NaN wins, as the standard quiet NaN, and -0 is below +0.
/// A sum of no elements is 0. Their min and max are an infinity or the integer type's limit; but NaN where
/// floats are reduced along axes, or from an input that can leave elements out.
///
/// count is that of the elements that are not absent. mean, variance and deviation are as in moments.hpp,
/// and cannot scan.
///
/// argmin and argmax reduce scalars along axes. They give the first position among equals, counted in C order
/// over those axes, or -1 if there is no element.
enum class Reduction : std::uint8_t { sum, min, max, argmin, argmax, count, mean, variance, deviation };

using Combiner = std::variant<Reduction, Operator>;

namespace detail {
struct Fold;
}

/// How an input is divided.
class Segments {
 public:
  /// Segment s runs from `offsets[s]` up to `offsets[s + 1]`. The offsets, of any integer type, start at 0,
  /// never fall and end at the input's size; the first that does not is reported by an IndexError.
  [[nodiscard]] static Segments by_offsets(const AnyArray& offsets);
  /// Along some axes of an array of this shape, as NumPy's `axis`; -1 is the last. There is a segment for
  /// each index of the other axes, in C order. A scan keeps the array's shape.
  [[nodiscard]] static Segments along(std::vector<std::uint64_t> shape, const std::vector<int>& axes);
  /// Each row, or each column, of a 2-D array that is stored row after row.
  [[nodiscard]] static Segments rows(std::uint64_t rows, std::uint64_t columns);
  [[nodiscard]] static Segments columns(std::uint64_t rows, std::uint64_t columns);

  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

 private:
  friend struct detail::Fold;
  Segments() = default;

  std::optional<AnyArray> offsets_;
  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> shape_;
  std::vector<bool> is_folded_;
};

struct SegmentReduceOptions {
  Combiner op = Reduction::sum;
  /// A sum's type; total_type() by default, or that of `out`. Integers wrap as in SumOptions. Positions are
  /// int64 by default, and so are counts. Moments are as in MomentOptions, and the rest have the values'
  /// type.
  std::optional<Type> type{};
  Precision precision = Precision::exact;
  /// Where in `out` the results along axes go. Axes of length 1 in its shape are ignored.
  std::optional<Layout> layout{};
  /// See MomentOptions.
  std::uint64_t ddof = 0;
  WaitList after{};
};

struct SegmentScanOptions {
  Combiner op = Reduction::sum;
  /// Leaves each element out of its own prefix, so that each segment starts with the identity.
  bool exclusive = false;
  std::optional<Type> type{};
  Precision precision = Precision::exact;
  /// Where in `out` the prefixes along axes go. It may be the layout through which `values` views `out`.
  std::optional<Layout> layout{};
  WaitList after{};
};

struct ReduceByKeyOptions {
  Combiner op = Reduction::sum;
  /// Where the results go; by default new arrays. They may not overlap anything else in the call.
  std::optional<AnyArray> keys_into{};
  std::optional<AnyArray> totals_into{};
  std::optional<Type> type{};
  Precision precision = Precision::exact;
  /// The most runs to write; by default the size of the shortest array above, or else of the input.
  std::optional<std::uint64_t> capacity{};
  std::uint64_t ddof = 0;
  WaitList after{};
};

/// One result for each segment, in a new array.
AnyArray reduce_segments(const Queue& queue, const AnyInput& values, const Segments& segments,
                         const SegmentReduceOptions& options = {});
/// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
AnyArray reduce_segments_into(const Queue& queue, const AnyInput& values, const Segments& segments,
                              const AnyArray& out, const SegmentReduceOptions& options = {});

/// A scan that starts again in each segment, in a new array.
AnyArray scan_segments(const Queue& queue, const AnyInput& values, const Segments& segments,
                       const SegmentScanOptions& options = {});
/// The same into `out`, which may be `values` itself but may not overlap an input otherwise.
AnyArray scan_segments_into(const Queue& queue, const AnyInput& values, const Segments& segments,
                            const AnyArray& out, const SegmentScanOptions& options = {});

/// Reduces each run of equal neighbouring keys. Column 0 has the runs' keys, and column 1 their results.
/// Keys are scalars. Both zeros count as +0, and every NaN as the standard quiet one.
Selection reduce_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                        const ReduceByKeyOptions& options = {});

/// A scan that starts again in each such run.
AnyArray scan_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                     const SegmentScanOptions& options = {});
AnyArray scan_by_key_into(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                          const AnyArray& out, const SegmentScanOptions& options = {});

/// `reduce_segments<float>(queue, values, segments)` states the result's type.
template <Element R>
Array<R> reduce_segments(const Queue& queue, const AnyInput& values, const Segments& segments,
                         SegmentReduceOptions options = {}) {
  detail::settle_type(options.type, type_of<R>());
  return Array<R>(reduce_segments(queue, values, segments, options));
}

template <Element R>
Array<R> scan_segments(const Queue& queue, const AnyInput& values, const Segments& segments,
                       SegmentScanOptions options = {}) {
  detail::settle_type(options.type, type_of<R>());
  return Array<R>(scan_segments(queue, values, segments, options));
}

template <Element R>
Array<R> scan_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                     SegmentScanOptions options = {}) {
  detail::settle_type(options.type, type_of<R>());
  return Array<R>(scan_by_key(queue, keys, values, options));
}

}  // namespace cltally
