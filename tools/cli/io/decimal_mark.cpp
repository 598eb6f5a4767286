#include "io/decimal_mark.hpp"

#include <fmt/format.h>

#include "io/errors.hpp"

namespace cltally::cli {
namespace {

const char* name_of_mark(char mark) { return mark == '.' ? "point" : "comma"; }

}  // namespace

DecimalMarkJudge::DecimalMarkJudge(std::optional<char> given_mark, bool point_is_usual, bool integers_only,
                                   const RowPlaces& places)
    : places_(places),
      mark_(given_mark.value_or('.')),
      given_(given_mark.has_value()),
      point_is_usual_(point_is_usual),
      integers_only_(integers_only) {}

ParsedNumber DecimalMarkJudge::weigh(const ParsedNumber& with_mark, std::string_view text,
                                     std::uint64_t line) {
  const ParsedNumber with_other = parse_number(text, other_mark(mark_));
  if (with_mark.is_number() && with_other.is_number()) {
    const char fraction_mark = with_mark.has_decimal_mark ? mark_ : other_mark(mark_);
    auto& first = fraction_mark == '.' ? ambiguous_point_ : ambiguous_comma_;
    if (!first) first = Witness{text, line};
    if (integers_only_) return {0, ParsedNumber::Kind::integer};
    return with_mark.has_decimal_mark ? with_mark : with_other;
  }
  if (!with_mark.is_number() && !with_other.is_number()) return with_mark;

  if (with_other.is_number()) {
    if (proof_) {
      throw DataError(fmt::format("{}: {} needs a decimal {}, but {} on line {} needs a decimal {}",
                                  places_.describe_line(line), in_quotes(text),
                                  name_of_mark(other_mark(mark_)), in_quotes(proof_->text), proof_->line,
                                  name_of_mark(mark_)));
    }
    mark_ = other_mark(mark_);
  }
  if (!proof_) proof_ = Witness{text, line};
  const ParsedNumber& number = with_mark.is_number() ? with_mark : with_other;
  grouping_proved_ = grouping_proved_ || number.grouped_by_other_mark;
  return number;
}

std::optional<char> DecimalMarkJudge::mark_for_second_reading() const {
  if (!ambiguous_point_ && !ambiguous_comma_) return std::nullopt;
  if (!proof_) {
    if (ambiguous_comma_) fail_ambiguous(*ambiguous_comma_, ',');
    if (ambiguous_point_ && !point_is_usual_) fail_ambiguous(*ambiguous_point_, '.');
  }
  const auto& thousands = mark_ == '.' ? ambiguous_comma_ : ambiguous_point_;
  // Among cells like 1.5, a lone 1,234 may be a slip for 1.234.
  if (thousands && !grouping_proved_) fail_ambiguous(*thousands, other_mark(mark_));
  return thousands || integers_only_ ? std::optional(mark_) : std::nullopt;
}

void DecimalMarkJudge::fail_ambiguous(const Witness& cell, char mark) const {
  throw DataError(fmt::format(
      "{}: {} is ambiguous; use --decimal {} if it is a fraction, or --decimal {} if the {} marks thousands",
      places_.describe_line(cell.line), in_quotes(cell.text), name_of_mark(mark),
      name_of_mark(other_mark(mark)), name_of_mark(mark)));
}

}  // namespace cltally::cli
