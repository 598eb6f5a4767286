// out[index[i] - base] += weights[i], exactly. Without weights each index counts 1.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct BincountOptions {
  /// By default the size of `out`. With neither, just enough for the largest index; the call then waits
  /// for the device to find it.
  std::optional<std::uint64_t> bins{};
  /// Weights for each index, in rows; the result has a row for each bin. Vectors are summed lane by lane.
  std::uint64_t columns = 1;
  /// The positions in `index`, from 0, that take part; by default all. An IndexError counts positions here.
  std::optional<AnyArray> rows{};
  /// The index of the first bin: 0 or 1.
  int base = 0;
  OutOfRange out_of_range = OutOfRange::error;
  /// Adds to what `out` holds, with one rounding. After an IndexError `out` is unchanged.
  bool add = false;
  /// The result's type; total_type() of the weights by default, int64 for counts, or that of `out`.
  /// Totals wrap in an integer type that is named here. Otherwise one beyond 64 bits is an OverflowError.
  std::optional<Type> type{};
  /// With a row-major shape for `index`, each index replaces only its element's coordinate along `axis`, as
  /// in PyTorch's scatter_add. The result has that shape, with `bins` along the axis. There are weights for
  /// each element, or else for each position along the axis, and `rows` lists positions along it.
  std::vector<std::uint64_t> shape{};
  std::size_t axis = 0;
  WaitList after{};
};

/// Counts, in a new array.
AnyArray bincount(const Queue& queue, const AnyInput& index, const BincountOptions& options = {});
/// Sums of weights, in a new array.
AnyArray bincount(const Queue& queue, const AnyInput& index, const AnyInput& weights,
                  const BincountOptions& options = {});

/// The same into `out`, which may not overlap an input. Each returns `out` with this call's event.
AnyArray bincount_into(const Queue& queue, const AnyInput& index, const AnyArray& out,
                       const BincountOptions& options = {});
AnyArray bincount_into(const Queue& queue, const AnyInput& index, const AnyInput& weights,
                       const AnyArray& out, const BincountOptions& options = {});

template <class Result = std::int64_t, TypedInput Index>
Array<Result> bincount(const Queue& queue, const Index& index, BincountOptions options = {}) {
  detail::settle_type(options.type, type_of<Result>());
  return Array<Result>(bincount(queue, AnyInput(index), options));
}

/// `bincount<double>(queue, index, floats)` chooses the result's type.
template <class Result = void, TypedInput In, class R = detail::Total<Result, typename In::value_type>>
Array<R> bincount(const Queue& queue, const AnyInput& index, const In& weights,
                  BincountOptions options = {}) {
  if (!std::is_void_v<Result> || options.type) detail::settle_type(options.type, type_of<R>());
  return Array<R>(bincount(queue, index, AnyInput(weights), options));
}

template <Element R>
Array<R> bincount_into(const Queue& queue, const AnyInput& index, const Array<R>& out,
                       const BincountOptions& options = {}) {
  return Array<R>(bincount_into(queue, index, static_cast<const AnyArray&>(out), options));
}

template <Element R>
Array<R> bincount_into(const Queue& queue, const AnyInput& index, const AnyInput& weights,
                       const Array<R>& out, const BincountOptions& options = {}) {
  return Array<R>(bincount_into(queue, index, weights, static_cast<const AnyArray&>(out), options));
}

}  // namespace cltally
