// Count, sum, min and max in one pass.
#pragma once

#include <cstdint>
#include <optional>

#include "cltally/future.hpp"
#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct SummaryOptions {
  /// The sum's type; total_type() by default.
  std::optional<Type> type{};
  WaitList after{};
};

/// As sum(), min() and max() give them, but a NaN is the standard quiet one.
template <class T, class Sum = T>
struct Summary {
  /// Of the elements that are not absent.
  std::uint64_t count;
  Sum sum;
  std::optional<T> min;
  std::optional<T> max;
};

/// The values are scalars.
Future<Summary<Value>> summarize(const Queue& queue, const AnyInput& values,
                                 const SummaryOptions& options = {});

/// `summarize<double>(queue, floats)` chooses the sum's type.
template <class Result = void, TypedInput In, class T = typename In::value_type,
          class R = detail::Total<Result, T>>
Future<Summary<T, R>> summarize(const Queue& queue, const In& values, SummaryOptions options = {}) {
  if (!std::is_void_v<Result> || options.type) detail::settle_type(options.type, type_of<R>());
  return detail::Futures::map(summarize(queue, AnyInput(values), options), [](const Summary<Value>& all) {
    const auto typed = [](const std::optional<Value>& end) {
      return end ? std::optional(end->as<T>()) : std::nullopt;
    };
    return Summary<T, R>{all.count, all.sum.as<R>(), typed(all.min), typed(all.max)};
  });
}

}  // namespace cltally
