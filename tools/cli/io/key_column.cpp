#include "io/key_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/errors.hpp"
#include "io/number_parser.hpp"
#include "io/text_encoding.hpp"

namespace cltally::cli {
namespace {

using Kind = ParsedNumber::Kind;

template <class Integer>
ExactNumber exactly(Integer number) {
  // Each part fits a double.
  const auto low = static_cast<double>(number & 0x7ff);
  const auto high = static_cast<double>(number - (number & 0x7ff));
  const double nearest = high + low;
  return {nearest, (high - nearest) + low};
}

std::optional<ExactNumber> number_in(std::string_view text, char decimal_mark) {
  const ParsedNumber number = parse_number(text, decimal_mark);
  if (number.kind == Kind::integer) return exactly(std::bit_cast<std::int64_t>(number.bits));
  if (number.kind == Kind::large_integer) return exactly(number.bits);
  if (number.kind == Kind::real) return ExactNumber(std::bit_cast<double>(number.bits), 0);
  return std::nullopt;
}

/// NaN is last.
bool is_below(ExactNumber a, ExactNumber b) { return !std::isnan(a.first) && (std::isnan(b.first) || a < b); }

}  // namespace

void KeyColumn::add(const Cell& cell, std::uint64_t line) {
  places_.add(rows_.size(), line);
  const auto [found, is_new] = known_.try_emplace(cell.unquoted(), spellings_.size());
  if (is_new) spellings_.push_back({found->first, composed(found->first), rows_.size()});
  rows_.push_back(found->second);
}

bool KeyColumn::read_numbers(const TextOptions& options, char separator) {
  // The mark affects only the order, and which spellings might be the same key.
  const char usual = options.decimal_mark.value_or(separator == ';' ? ',' : '.');
  const Spelling* word = nullptr;
  for (const char mark : {usual, options.decimal_mark.value_or(other_mark(usual))}) {
    bool has_number = false;
    word = nullptr;
    for (Spelling& each : spellings_) {
      const std::optional<ExactNumber> number = number_in(each.text, mark);
      each.number = number.value_or(ExactNumber());
      has_number = has_number || number;
      if (!number && !is_missing(each.text) && word == nullptr) word = &each;
    }
    if (word == nullptr) return has_number || options.keys_are_numbers;
  }
  if (!options.keys_are_numbers) return false;
  throw DataError(
      fmt::format("{}: {} is not a 64-bit number", places_.describe(word->first_row), in_quotes(word->text)));
}

void KeyColumn::require_one_spelling(const Spelling& first, const Spelling& second,
                                     const TextOptions& options) const {
  if (options.keys_are_numbers) return;
  throw DataError(fmt::format("{}: {} and {} may be one key or two; use --keys numbers or --keys text",
                              places_.describe(second.first_row), in_quotes(first.text),
                              in_quotes(second.text)));
}

Keys KeyColumn::finish(const TextOptions& options, char separator) && {
  const bool are_numbers = options.keys_are_numbers.value_or(true) && read_numbers(options, separator);
  std::vector<Spelling*> order;
  for (Spelling& each : spellings_) {
    // Among words, "None" and "NA" are words too.
    if (!(are_numbers ? is_missing(each.text) : each.text.empty())) {
      order.push_back(&each);
    } else if (!options.skip_empty) {
      throw DataError(empty_cell_message(places_.describe(each.first_row), each.text));
    }
  }
  const auto precedes = [&](const Spelling* a, const Spelling* b) {
    return are_numbers ? is_below(a->number, b->number) : a->normal < b->normal;
  };
  std::ranges::stable_sort(order, precedes);

  std::vector<std::string> names;
  for (std::size_t k = 0; k < order.size(); ++k) {
    if (k == 0 || precedes(order[k - 1], order[k])) {
      names.push_back(order[k]->text);
    } else if (are_numbers) {
      require_one_spelling(*order[k - 1], *order[k], options);
    }
    order[k]->rank = names.size() - 1;
  }

  std::vector<std::uint64_t> empty_rows;
  for (std::uint64_t row = 0; row < rows_.size(); ++row) {
    const std::optional<std::uint64_t>& rank = spellings_[rows_[row]].rank;
    if (!rank) empty_rows.push_back(row);
    rows_[row] = rank.value_or(0);
  }
  const auto ranks = std::make_shared<const std::vector<std::uint64_t>>(std::move(rows_));
  return {{Scalar::u64, ranks->size(), ranks->data(), ranks, std::move(places_), std::move(empty_rows), {}},
          std::move(names)};
}

}  // namespace cltally::cli
