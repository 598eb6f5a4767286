#pragma once

#include <optional>

#include "cltally/future.hpp"
#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct SumOptions {
  /// The result's type; total_type() by default. Floats cannot be summed into an integer.
  /// A total wraps in an integer type that is named here. Otherwise one beyond 64 bits is an OverflowError.
  std::optional<Type> type{};
  Precision precision = Precision::exact;
  WaitList after{};
};

/// The sum of all elements, lane by lane for vectors; 0 if there are none.
Future<Value> sum(const Queue& queue, const AnyInput& values, const SumOptions& options = {});

/// `sum<double>(queue, floats)` chooses the result's type.
template <class Result = void, TypedInput In, class R = detail::Total<Result, typename In::value_type>>
Future<R> sum(const Queue& queue, const In& values, SumOptions options = {}) {
  if (!std::is_void_v<Result> || options.type) detail::settle_type(options.type, type_of<R>());
  return detail::Futures::map(sum(queue, AnyInput(values), options),
                              [](const Value& total) { return total.as<R>(); });
}

}  // namespace cltally
