// Count, mean, variance and standard deviation. Each is the true value, rounded once.
//
// Absent elements are left out: see skip_nan() and only_where(). A mean of no elements is NaN, and so is a
// variance of no more than `ddof`, or of any that is not finite. For one of them by segment, see Reduction,
// and by bin, ScatterOp.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "cltally/future.hpp"
#include "cltally/scatter.hpp"
#include "cltally/segments.hpp"

namespace cltally {

struct CountOptions {
  WaitList after{};
};

struct MomentOptions {
  /// A variance is the sum of squared deviations over the count less this. A sample's variance takes 1.
  std::uint64_t ddof = 0;
  /// Any float type. By default floats keep theirs, and integers give double. The mean of signed integers may
  /// also be an int64, rounded towards zero; that of no elements is then the lowest one.
  std::optional<Type> type{};
  WaitList after{};
};

/// The elements that are not absent.
Future<std::uint64_t> count(const Queue& queue, const AnyInput& values, const CountOptions& options = {});

Future<Value> mean(const Queue& queue, const AnyInput& values, const MomentOptions& options = {});
Future<Value> variance(const Queue& queue, const AnyInput& values, const MomentOptions& options = {});
/// The standard deviation: the square root of the true variance.
Future<Value> deviation(const Queue& queue, const AnyInput& values, const MomentOptions& options = {});

/// New arrays, with an element for each segment or bin.
struct Moments {
  Array<std::int64_t> count;
  AnyArray mean;
  AnyArray variance;
  AnyArray deviation;
};

/// All four in one pass over scalars: of the whole input, of each segment, or of each bin.
Moments moments(const Queue& queue, const AnyInput& values, const MomentOptions& options = {});
Moments moments(const Queue& queue, const AnyInput& values, const Segments& segments,
                const MomentOptions& options = {});
Moments scatter_moments(const Queue& queue, const AnyInput& index, const AnyInput& values,
                        const ScatterOptions& options = {});

namespace detail {

/// `Chosen`, or if that is void the default for terms of type T.
template <class Chosen, class T>
using Moment =
    std::conditional_t<std::is_void_v<Chosen>, std::conditional_t<std::is_integral_v<T>, double, T>, Chosen>;

template <class R>
Future<R> typed_moment(Future<Value> (*find)(const Queue&, const AnyInput&, const MomentOptions&),
                       const Queue& queue, const AnyInput& values, MomentOptions options) {
  settle_type(options.type, type_of<R>());
  return Futures::map(find(queue, values, options), [](const Value& found) { return found.as<R>(); });
}

}  // namespace detail

/// `mean<double>(queue, floats)` chooses the result's type.
template <class Result = void, TypedInput In, class R = detail::Moment<Result, typename In::value_type>>
Future<R> mean(const Queue& queue, const In& values, const MomentOptions& options = {}) {
  return detail::typed_moment<R>(mean, queue, values, options);
}

template <class Result = void, TypedInput In, class R = detail::Moment<Result, typename In::value_type>>
Future<R> variance(const Queue& queue, const In& values, const MomentOptions& options = {}) {
  return detail::typed_moment<R>(variance, queue, values, options);
}

template <class Result = void, TypedInput In, class R = detail::Moment<Result, typename In::value_type>>
Future<R> deviation(const Queue& queue, const In& values, const MomentOptions& options = {}) {
  return detail::typed_moment<R>(deviation, queue, values, options);
}

}  // namespace cltally
