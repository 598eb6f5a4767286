// The greatest elements, and sorting along an axis. The order is that of sort(), and among equal elements
// the earlier comes first.
#pragma once

#include <cstdint>
#include <vector>

#include "cltally/input.hpp"

namespace cltally {

struct TopOptions {
  /// The shape of the input, in C order; by default it is flat. The results have `k` along the axis.
  std::vector<std::uint64_t> shape{};
  /// -1 is the last.
  int axis = -1;
  /// Gives the least elements instead, least first.
  bool lowest = false;
  WaitList after{};
};

struct Top {
  AnyArray values;
  /// Along the axis, as int64.
  AnyArray positions;
};

/// The `k` greatest elements along the axis, greatest first; NaN is greatest. Where fewer are present, the
/// remaining positions are -1, beside a NaN or an integer 0. Throws UsageError if the axis is shorter than
/// `k`.
Top top_k(const Queue& queue, const AnyInput& values, std::uint64_t k, const TopOptions& options = {});

struct SortAlongOptions {
  int axis = -1;
  bool descending = false;
  WaitList after{};
};

/// Sorts along an axis of an array of this shape. Throws UsageError if elements can be absent.
AnyArray sort_along(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                    const SortAlongOptions& options = {});
/// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
AnyArray sort_along_into(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                         const AnyArray& out, const SortAlongOptions& options = {});

/// The int64 positions along the axis that sort_along() takes its elements from.
AnyArray argsort_along(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                       const SortAlongOptions& options = {});

}  // namespace cltally
