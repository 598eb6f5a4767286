#pragma once

#include <optional>

#include "cltally/future.hpp"
#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct SumOptions {
  /// The result's type; total_type() by default. Floats cannot be summed into an integer.
  std::optional<Type> type{};
  Precision precision = Precision::exact;
  WaitList after{};
};

/// The sum of all elements, lane by lane for vectors; 0 if there are none.
Future<Value> sum(const Queue& queue, const AnyInput& values, const SumOptions& options = {});

/// `sum<double>(queue, floats)` chooses the result's type.
template <class Result = void, TypedInput In, class R = detail::Total<Result, typename In::value_type>>
Future<R> sum(const Queue& queue, const In& values, SumOptions options = {}) {
  detail::settle_type(options.type, type_of<R>());
  return detail::Futures::map(sum(queue, AnyInput(values), options),
                              [](const Value& total) { return total.as<R>(); });
}

}  // namespace cltally
