// The extremes, the count or the moments of the values that go to each bin.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cltally/input.hpp"

namespace cltally {

enum class ScatterOp : std::uint8_t {
  /// As min() and max(), in the values' type. NaN wins, as the standard quiet NaN. An empty bin holds
  /// the identity: an infinity, or an integer type's limit; but NaN, if floats can be left out.
  min,
  max,
  /// As argmin() and argmax(): a position in `index`, or in `rows` if given, as int64. An empty bin holds -1.
  argmin,
  argmax,
  /// The true mean, rounded once. Floats keep their type and integers give double. An empty bin holds NaN.
  mean,
  /// Of the values that are not absent, as int64.
  count,
  /// As variance() and deviation(). An empty bin holds NaN.
  variance,
  deviation,
  /// As median(), of scalars. An empty bin holds NaN.
  median,
};

/// Fields that BincountOptions has mean the same here.
struct ScatterOptions {
  std::optional<std::uint64_t> bins{};
  std::uint64_t columns = 1;
  std::optional<AnyArray> rows{};
  int base = 0;
  OutOfRange out_of_range = OutOfRange::error;
  /// For min and max: what `out` holds takes part. After an IndexError `out` is unchanged.
  bool add = false;
  /// What an empty bin holds instead, converted to the result's type.
  std::optional<Value> empty{};
  /// A mean, variance or deviation may have any float type, and a count any integer type.
  std::optional<Type> type{};
  /// With a shape, argmin and argmax give positions along the axis.
  std::vector<std::uint64_t> shape{};
  std::size_t axis = 0;
  /// See MomentOptions.
  std::uint64_t ddof = 0;
  /// Without this, `add` only keeps what `out` holds in the bins that get no value.
  bool include_self = true;
  WaitList after{};
};

AnyArray scatter(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                 const ScatterOptions& options = {});

/// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
AnyArray scatter_into(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                      const AnyArray& out, const ScatterOptions& options = {});

}  // namespace cltally
