// Medians and quantiles by NumPy's linear method: the true value between two neighbours in order, rounded
// once. NaN wins, absent elements are left out, and no elements give NaN. A zero result is +0.
#pragma once

#include <optional>
#include <vector>

#include "cltally/scatter.hpp"
#include "cltally/segments.hpp"

namespace cltally {

struct QuantileOptions {
  /// By default the whole input is one segment.
  std::optional<Segments> segments{};
  /// Any float type. By default that of `out`, or else floats keep their type and integers give double.
  /// Integers may also keep theirs: results are then rounded towards zero, and no elements give the lowest.
  std::optional<Type> type{};
  WaitList after{};
};

/// One result for each segment, in a new array.
AnyArray median(const Queue& queue, const AnyInput& values, const QuantileOptions& options = {});

/// The same for each number in `q`, one after another. Throws UsageError unless they are from 0 to 1.
AnyArray quantile(const Queue& queue, const AnyInput& values, const std::vector<double>& q,
                  const QuantileOptions& options = {});
/// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
AnyArray quantile_into(const Queue& queue, const AnyInput& values, const std::vector<double>& q,
                       const AnyArray& out, const QuantileOptions& options = {});

/// As scatter() with ScatterOp::median, for each number in `q`, one after another.
AnyArray scatter_quantile(const Queue& queue, const AnyInput& index, const AnyInput& values,
                          const std::vector<double>& q, const ScatterOptions& options = {});

}  // namespace cltally
