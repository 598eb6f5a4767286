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

/// FIRST_LIMB and LIMBS in kernels/blocks/limbs.cl.
std::uint32_t first_limb(Type terms);
std::uint64_t limb_count(Type terms);

}  // namespace cltally::detail
