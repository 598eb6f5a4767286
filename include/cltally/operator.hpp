// Reduce and scan with an associative operator of your own. Operands keep their order.
#pragma once

#include <optional>
#include <string>

#include "cltally/future.hpp"
#include "cltally/input.hpp"

namespace cltally {

/// `text` is an OpenCL C expression over an earlier value `a` and a later one `b`, such as "a * b".
/// `identity` is an expression for the value that changes no other, such as "1". All have the type of the
/// elements. `definitions` holds any functions that they call.
struct Operator {
  Operator(std::string expression, std::string neutral, std::string functions = {})
      : text(std::move(expression)), identity(std::move(neutral)), definitions(std::move(functions)) {}

  std::string text;
  std::string identity;
  std::string definitions;
};

struct ReduceOptions {
  /// Converted to the elements' type. It comes before the first of them.
  std::optional<Value> initial{};
  WaitList after{};
};

struct OperatorScanOptions {
  /// Leaves each element out of its own prefix, so that the first is `initial` or the identity.
  bool exclusive = false;
  std::optional<Value> initial{};
  WaitList after{};
};

/// All elements combined; `initial` or the identity if there are none.
Future<Value> reduce(const Queue& queue, const AnyInput& values, const Operator& op,
                     const ReduceOptions& options = {});

/// Every prefix combined, in a new array.
AnyArray scan(const Queue& queue, const AnyInput& values, const Operator& op,
              const OperatorScanOptions& options = {});

/// The same into `out`, which may be the input itself but may not overlap it otherwise.
/// Returns `out` with this call's event.
AnyArray scan_into(const Queue& queue, const AnyInput& values, const Operator& op, const AnyArray& out,
                   const OperatorScanOptions& options = {});

template <TypedInput In, class T = typename In::value_type>
Future<T> reduce(const Queue& queue, const In& values, const Operator& op,
                 const ReduceOptions& options = {}) {
  return detail::Futures::map(reduce(queue, AnyInput(values), op, options),
                              [](const Value& total) { return total.as<T>(); });
}

template <TypedInput In, class T = typename In::value_type>
Array<T> scan(const Queue& queue, const In& values, const Operator& op,
              const OperatorScanOptions& options = {}) {
  return Array<T>(scan(queue, AnyInput(values), op, options));
}

template <Element T>
Array<T> scan_into(const Queue& queue, const AnyInput& values, const Operator& op, const Array<T>& out,
                   const OperatorScanOptions& options = {}) {
  return Array<T>(scan_into(queue, values, op, static_cast<const AnyArray&>(out), options));
}

}  // namespace cltally
