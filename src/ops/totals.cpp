#include "ops/totals.hpp"

#include <algorithm>

#include "core/types.hpp"

namespace cltally::detail {

Type result_type(Type terms, const std::optional<Type>& wanted) {
  const Type result = wanted.value_or(total_type(terms));
  if (result.is_boolean()) throw UsageError("type: a total cannot be a boolean");
  if (terms.is_float() && !result.is_float()) {
    throw UsageError("type: " + terms.name() + " terms cannot have an integer total (" + result.name() + ")");
  }
  if (terms.lanes() != result.lanes()) {
    throw UsageError("type: " + result.name() + " does not have the lanes of " + terms.name());
  }
  return result;
}

bool must_fit(Type terms, Type result, const std::optional<Type>& named) {
  if (named || result.is_float()) return false;
  return result == total_type(terms) || (result.scalar() == Scalar::i64 && Type(terms.scalar()).size() < 8);
}

Value converted(const Value& value, Type type, const char* argument) {
  try {
    return value.to(type);
  } catch (const UsageError& error) {
    throw UsageError(std::string(argument) + ": " + error.what());
  }
}

std::uint32_t first_limb(Type terms) {
  if (terms == Scalar::f64) return 0;
  if (terms == Scalar::f32 || terms == Scalar::bf16) return 29;
  return terms == Scalar::f16 ? 33 : 34;
}

std::uint64_t limb_count(Type terms) {
  if (terms == Scalar::f64) return 67;
  if (terms == Scalar::f32 || terms == Scalar::bf16) return 10;
  return terms == Scalar::f16 || terms.size() == 8 ? 3 : 2;
}

LimbSpan LimbSpan::with(LimbSpan other) const {
  if (size() == 0 || other.size() == 0) return size() == 0 ? other : *this;
  return {std::min(first, other.first), std::max(end, other.end)};
}

LimbSpan all_limbs(Type terms) {
  return {first_limb(terms), first_limb(terms) + static_cast<std::uint32_t>(limb_count(terms))};
}

Type moment_result_type(Type terms, const std::optional<Type>& wanted, bool may_be_integer) {
  const Type type = wanted.value_or(moment_type(terms));
  const bool is_whole_mean =
      may_be_integer && !terms.is_float() && terms.is_signed() && type.scalar() == Scalar::i64;
  if (!type.is_float() && !is_whole_mean) {
    throw UsageError("type: a mean or a variance of " + terms.name() + " must be a float, not " +
                     type.name());
  }
  return result_type(terms, type);
}

}  // namespace cltally::detail

cltally::Type cltally::moment_type(Type terms) {
  detail::require_numbers(terms, "values");
  return terms.is_float() ? terms : Type(Scalar::f64, terms.lanes());
}
