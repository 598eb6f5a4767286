// What is known of a value in an expression, and of the names that the expression can use.
#pragma once

#include <map>
#include <string>

#include "core/syntax.hpp"

namespace cltally::detail {

struct Meaning {
  /// Why an integer is unsigned.
  enum class Unsigned : std::uint8_t {
    /// The data is.
    data,
    /// A long holds it, as it does a position, a magnitude or a small argument.
    count,
    /// The text says so, by a cast or a suffix, and so asks for C's arithmetic.
    asked,
  };

  /// Nothing if the text does not show it. A half or bfloat16 is computed as a float.
  std::optional<Type> type{};
  /// It points at elements of that type.
  bool is_pointer = false;
  /// It is made of numbers without a suffix.
  bool is_literal = false;
  /// Only for an integer that is signed.
  bool may_be_negative = false;
  Unsigned origin = Unsigned::data;

  /// Any value of that type.
  static Meaning of(std::optional<Type> type, bool is_pointer = false);

  [[nodiscard]] bool is_number() const { return type && !is_pointer && !type->is_struct(); }
  [[nodiscard]] bool is_float() const { return is_number() && type->is_float(); }
  [[nodiscard]] bool is_integer() const { return is_number() && !type->is_float(); }
  [[nodiscard]] bool is_truth() const { return is_number() && type->is_boolean(); }
};

/// A function's name stands for its result.
using Names = std::map<std::string, Meaning, std::less<>>;

Meaning meaning_of_number(std::string_view token);
/// Such as M_PI and INT_MAX.
Meaning meaning_of_constant(std::string_view name);
/// Of a function of OpenCL C.
Meaning meaning_of_call(std::string_view name, const std::vector<Meaning>& arguments);
/// Of a struct's field, or of a vector's lanes.
Meaning meaning_of_member(const Meaning& owner, std::string_view member);
/// C's integer promotion.
Meaning promoted(Meaning value);
/// C's usual arithmetic conversions.
Meaning common(const Meaning& a, const Meaning& b);

/// The functions and constants that `definitions` declare with a built-in type.
void add_declared(std::string_view definitions, Names& names);

}  // namespace cltally::detail
