#include "io/number_parser.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "io/ascii.hpp"

namespace cltally::cli {
namespace {

using Kind = ParsedNumber::Kind;

constexpr std::string_view typographic_minus = "\u2212";
// A plain space is left out: "1 234" may as well be two numbers.
constexpr std::array<std::string_view, 5> neutral_group_marks{"\u00a0", "\u202f", "\u2009", "'", "\u2019"};

ParsedNumber integer(std::uint64_t magnitude, bool negative) {
  constexpr std::uint64_t int64_limit = std::uint64_t{1} << 63;
  if (!negative) return {magnitude, magnitude < int64_limit ? Kind::integer : Kind::large_integer};
  if (magnitude == 0) return {std::bit_cast<std::uint64_t>(-0.0), Kind::real};
  return {0 - magnitude, magnitude <= int64_limit ? Kind::integer : Kind::integer_out_of_range};
}

/// A number as programs write it.
ParsedNumber parse_plain(std::string_view text, char decimal_mark) {
  const bool negative = text.starts_with('-');
  const char* digits = text.data() + (negative ? 1 : 0);
  const char* end = text.data() + text.size();
  if (digits == end) return {};

  std::uint64_t magnitude = 0;
  const auto whole = std::from_chars(digits, end, magnitude);
  if (whole.ptr == end) {
    return whole.ec == std::errc{} ? integer(magnitude, negative)
                                   : ParsedNumber{0, Kind::integer_out_of_range};
  }

  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  if (fast_float::from_chars_advanced(text.data(), end, value, options).ptr != end) return {};
  const bool overflowed = std::isinf(value) && is_digit(text.back());
  return {std::bit_cast<std::uint64_t>(value), overflowed ? Kind::real_out_of_range : Kind::real,
          *whole.ptr == decimal_mark};
}

std::size_t leading_digits(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
}

/// Moves the whole part of "1,234,567.5" from `text` to `plain`, if it is properly grouped by `mark`.
bool take_groups(std::string_view& text, std::string_view mark, std::string& plain) {
  const std::size_t first_group = leading_digits(text);
  if (first_group < 1 || first_group > 3 || text.front() == '0') return false;
  std::string digits(text.substr(0, first_group));
  std::string_view rest = text.substr(first_group);
  if (!rest.starts_with(mark)) return false;
  while (rest.starts_with(mark)) {
    rest.remove_prefix(mark.size());
    if (leading_digits(rest) != 3) return false;
    digits += rest.substr(0, 3);
    rest.remove_prefix(3);
  }
  // Nobody groups a mantissa, so in 1.234e5 the point can only be the decimal mark.
  if (rest.find_first_of("eE") != std::string_view::npos) return false;
  plain += digits;
  text = rest;
  return true;
}

/// A number as people and spreadsheets write it: with a plus, a typographic minus or grouped thousands.
ParsedNumber parse_decorated(std::string_view text, char decimal_mark) {
  std::string plain;
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  } else if (text.starts_with('-') || text.starts_with(typographic_minus)) {
    text.remove_prefix(text.starts_with('-') ? 1 : typographic_minus.size());
    plain = "-";
  }
  if (text.starts_with('-')) return {};

  const char other = other_mark(decimal_mark);
  const bool grouped_by_other_mark = take_groups(text, {&other, 1}, plain);
  if (!grouped_by_other_mark) {
    for (const std::string_view mark : neutral_group_marks) {
      if (take_groups(text, mark, plain)) break;
    }
  }
  plain += text;
  ParsedNumber number = parse_plain(plain, decimal_mark);
  number.grouped_by_other_mark = grouped_by_other_mark;
  return number;
}

}  // namespace

ParsedNumber parse_number(std::string_view text, char decimal_mark) {
  const ParsedNumber number = parse_plain(text, decimal_mark);
  return number.is_number() ? number : parse_decorated(text, decimal_mark);
}

bool is_number(std::string_view text) {
  return parse_number(text, '.').is_number() || parse_number(text, ',').is_number();
}

bool is_truth(std::string_view text) { return is_one_of(text, {"true", "false"}); }

bool is_missing(std::string_view text) {
  return text.empty() || is_one_of(text, {"NA", "N/A", "#N/A", "<NA>", "null", "None", "\\N"});
}

}  // namespace cltally::cli
