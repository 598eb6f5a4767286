// min, max, argmin and argmax. Each gives std::nullopt where there is no element.
#pragma once

#include <cstdint>
#include <optional>

#include "cltally/future.hpp"
#include "cltally/input.hpp"

namespace cltally {

struct ExtremeOptions {
  WaitList after{};
};

template <class T>
struct Extremum {
  std::uint64_t position;
  /// If the input was gathered: the id at that position, as the id list holds it.
  std::optional<std::uint64_t> id;
  T value;
};

template <class T>
using FutureExtremum = Future<std::optional<Extremum<T>>>;

/// NaN wins, and -0 is below +0.
Future<std::optional<Value>> min(const Queue& queue, const AnyInput& values,
                                 const ExtremeOptions& options = {});
Future<std::optional<Value>> max(const Queue& queue, const AnyInput& values,
                                 const ExtremeOptions& options = {});

/// The first position among equals, where -0 equals +0. The first NaN wins.
FutureExtremum<Value> argmin(const Queue& queue, const AnyInput& values, const ExtremeOptions& options = {});
FutureExtremum<Value> argmax(const Queue& queue, const AnyInput& values, const ExtremeOptions& options = {});

namespace detail {

template <class T>
Future<std::optional<T>> typed(Future<std::optional<Value>> future) {
  return Futures::map(std::move(future), [](const std::optional<Value>& found) {
    return found ? std::optional(found->as<T>()) : std::nullopt;
  });
}

template <class T>
FutureExtremum<T> typed(FutureExtremum<Value> future) {
  return Futures::map(std::move(future), [](const std::optional<Extremum<Value>>& found) {
    return found ? std::optional(Extremum<T>{found->position, found->id, found->value.as<T>()})
                 : std::nullopt;
  });
}

}  // namespace detail

template <TypedInput In, class T = typename In::value_type>
Future<std::optional<T>> min(const Queue& queue, const In& values, const ExtremeOptions& options = {}) {
  return detail::typed<T>(min(queue, AnyInput(values), options));
}

template <TypedInput In, class T = typename In::value_type>
Future<std::optional<T>> max(const Queue& queue, const In& values, const ExtremeOptions& options = {}) {
  return detail::typed<T>(max(queue, AnyInput(values), options));
}

template <TypedInput In, class T = typename In::value_type>
FutureExtremum<T> argmin(const Queue& queue, const In& values, const ExtremeOptions& options = {}) {
  return detail::typed<T>(argmin(queue, AnyInput(values), options));
}

template <TypedInput In, class T = typename In::value_type>
FutureExtremum<T> argmax(const Queue& queue, const In& values, const ExtremeOptions& options = {}) {
  return detail::typed<T>(argmax(queue, AnyInput(values), options));
}

}  // namespace cltally
