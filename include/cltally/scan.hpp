#pragma once

#include <optional>

#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct ScanOptions {
  /// Leaves each element out of its own prefix.
  bool exclusive = false;
  /// Converted to the result's type, then added once to every prefix.
  std::optional<Value> initial{};
  /// The result's type; total_type() by default, or that of `out`. Integers wrap as in SumOptions.
  std::optional<Type> type{};
  Precision precision = Precision::exact;
  WaitList after{};
};

/// Running sums, lane by lane for vectors, in a new array.
AnyArray scan(const Queue& queue, const AnyInput& values, const ScanOptions& options = {});

/// The same into `out`, which may be the input itself but may not overlap it otherwise.
/// Returns `out` with this call's event.
AnyArray scan_into(const Queue& queue, const AnyInput& values, const AnyArray& out,
                   const ScanOptions& options = {});

/// `scan<std::int32_t>(queue, ints)` chooses the result's type.
template <class Result = void, TypedInput In, class R = detail::Total<Result, typename In::value_type>>
Array<R> scan(const Queue& queue, const In& values, ScanOptions options = {}) {
  if (!std::is_void_v<Result> || options.type) detail::settle_type(options.type, type_of<R>());
  return Array<R>(scan(queue, AnyInput(values), options));
}

template <Element R>
Array<R> scan_into(const Queue& queue, const AnyInput& values, const Array<R>& out,
                   const ScanOptions& options = {}) {
  return Array<R>(scan_into(queue, values, static_cast<const AnyArray&>(out), options));
}

}  // namespace cltally
