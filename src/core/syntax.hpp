// The tokens and the tree of an OpenCL C expression.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "cltally/type.hpp"

namespace cltally::detail {

bool is_word_character(unsigned char c);

/// Words, numbers, literals, operators and whole directives. They point into `text`.
std::vector<std::string_view> tokens_of(std::string_view text, bool with_comments = false);

bool is_number(std::string_view token);
bool is_float_number(std::string_view token);
/// Whether the token is one of those in a list with spaces.
bool is_among(std::string_view token, std::string_view list);
/// The scalar or vector that OpenCL C calls so. One of three lanes counts as one of four.
std::optional<Type> type_named(std::string_view word);

struct Term {
  enum class Kind : std::uint8_t {
    number,
    /// A character or a string.
    quoted,
    name,
    brackets,
    unary,
    binary,
    conditional,
    cast,
    /// What a vector or a struct is made of.
    list,
    call,
    index,
    member,
  };

  Kind kind;
  /// All of it, as written.
  std::string_view text;
  /// The operator, or the name of the function, the member or the type.
  std::string_view word{};
  std::vector<Term> operands{};

  [[nodiscard]] bool is(std::string_view binary_operators) const {
    return kind == Kind::binary && is_among(word, binary_operators);
  }
  [[nodiscard]] bool is_comparison() const { return is("< <= > >= == !="); }
};

/// Nothing if the text is no expression until its macros are expanded, or not at all. It points into `text`.
std::optional<Term> parse(std::string_view text);

}  // namespace cltally::detail
