// What sum, scan and bincount share.
#pragma once

#include <optional>

#include "cltally/total.hpp"
#include "ops/work.hpp"

namespace cltally::detail {

/// The type that was asked for, or the default. Throws UsageError if such terms cannot have such a total.
Type result_type(Type terms, const std::optional<Type>& wanted);

/// Whether a total must fit its type, rather than wrap. It must if that is a 64-bit integer which suits the
/// terms and which the caller has not `named`, even where it is the type of the caller's output.
bool must_fit(Type terms, Type result, const std::optional<Type>& named);

/// Value::to, with an error that names the argument.
Value converted(const Value& value, Type type, const char* argument);

/// FIRST_LIMB and LIMBS in kernels/exact/limbs.cl.
std::uint32_t first_limb(Type terms);
std::uint64_t limb_count(Type terms);

struct LimbSpan {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - first; }
  /// The least span that holds both.
  [[nodiscard]] LimbSpan with(LimbSpan other) const;

  /// Those that the sums of the squares need. See kernels/exact/squares.cl.
  [[nodiscard]] LimbSpan of_squares() const { return size() != 0 ? LimbSpan{2 * first, 2 * end - 1} : *this; }

  friend bool operator==(LimbSpan, LimbSpan) = default;
};

/// Every limb that a sum of such scalars can reach.
LimbSpan all_limbs(Type terms);

/// Of a mean, which may be an integer, or of a variance. Throws UsageError if it cannot have the wanted type.
Type moment_result_type(Type terms, const std::optional<Type>& wanted, bool may_be_integer);

}  // namespace cltally::detail
