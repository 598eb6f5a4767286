#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/host_array.hpp"
#include "io/number_parser.hpp"

namespace cltally::cli {

/// Parses a column's cells while working out from them what '.' and ',' mean.
/// "1,234" has two readings, so other cells must show which one holds.
class DecimalMarkJudge {
 public:
  /// `point_is_usual`: "1.234" is a fraction unless the column says otherwise.
  DecimalMarkJudge(std::optional<char> given_mark, bool point_is_usual, bool integers_only,
                   const RowPlaces& places);

  /// For now, a cell with two readings gives its fraction, or 0 where a fraction would be refused.
  /// Throws DataError if a cell contradicts an earlier one.
  [[nodiscard]] ParsedNumber parse(std::string_view text, std::uint64_t line) {
    const ParsedNumber number = parse_number(text, mark_);
    const bool tells_nothing_new =
        number.is_number() && !number.grouped_by_other_mark && (proof_ || !number.has_decimal_mark);
    return given_ || tells_nothing_new ? number : weigh(number, text, line);
  }

  /// After the last cell: the mark to read the column with again, if some cell needs it.
  /// Throws DataError if the column does not settle it.
  [[nodiscard]] std::optional<char> mark_for_second_reading() const;

 private:
  struct Witness {
    std::string_view text;
    std::uint64_t line;
  };

  ParsedNumber weigh(const ParsedNumber& with_mark, std::string_view text, std::uint64_t line);
  [[noreturn]] void fail_ambiguous(const Witness& cell, char mark) const;

  const RowPlaces& places_;
  char mark_;
  bool given_;
  bool point_is_usual_;
  bool integers_only_;
  /// The first cell that can only be read with `mark_`.
  std::optional<Witness> proof_;
  bool grouping_proved_ = false;
  std::optional<Witness> ambiguous_point_;
  std::optional<Witness> ambiguous_comma_;
};

}  // namespace cltally::cli
