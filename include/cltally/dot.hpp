#pragma once

#include <optional>

#include "cltally/future.hpp"
#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct DotOptions {
  /// The result's type; total_type() by default. Integers wrap as in SumOptions.
  std::optional<Type> type{};
  WaitList after{};
};

/// The sum of `a[i] * b[i]`, for scalars of one type. Neither the products nor the sum are rounded on the
/// way. Floats and doubles need a device that has doubles.
Future<Value> dot(const Queue& queue, const AnyInput& a, const AnyInput& b, const DotOptions& options = {});

/// `dot<double>(queue, floats, others)` chooses the result's type.
template <class Result = void, TypedInput In, class R = detail::Total<Result, typename In::value_type>>
Future<R> dot(const Queue& queue, const In& a, const AnyInput& b, DotOptions options = {}) {
  if (!std::is_void_v<Result> || options.type) detail::settle_type(options.type, type_of<R>());
  return detail::Futures::map(dot(queue, AnyInput(a), b, options),
                              [](const Value& total) { return total.as<R>(); });
}

}  // namespace cltally
