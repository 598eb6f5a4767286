#pragma once

#include <cstdint>
#include <string_view>

namespace cltally::cli {

struct ParsedNumber {
  enum class Kind : std::uint8_t {
    invalid,
    /// `bits` is an int64.
    integer,
    /// `bits` is a uint64 that no int64 holds.
    large_integer,
    /// `bits` is a double.
    real,
    integer_out_of_range,
    real_out_of_range,
  };

  std::uint64_t bits = 0;
  Kind kind = Kind::invalid;
  bool has_decimal_mark = false;
  /// Its thousands are set apart by the other one of '.' and ','.
  bool grouped_by_other_mark = false;

  /// True also if it is out of range.
  [[nodiscard]] bool is_number() const { return kind != Kind::invalid; }
};

[[nodiscard]] constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Reads all of `text` as a number whose decimal mark is '.' or ','. Integers never pass through a double.
[[nodiscard]] ParsedNumber parse_number(std::string_view text, char decimal_mark);

/// With either decimal mark.
[[nodiscard]] bool is_number(std::string_view text);

/// True or False, in any case.
[[nodiscard]] bool is_truth(std::string_view text);

/// Empty, or a word such as NA that programs write for "no value". NaN is a value.
[[nodiscard]] bool is_missing(std::string_view text);

}  // namespace cltally::cli
