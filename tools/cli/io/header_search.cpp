#include "io/header_search.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "io/ascii.hpp"
#include "io/number_parser.hpp"
#include "io/text_encoding.hpp"

namespace cltally::cli {
namespace {

bool is_word(const Cell& cell) { return !is_missing(cell.text) && !is_number(cell.text); }

/// A spreadsheet pads a title to the table's width, so one filled cell among several is not a header.
bool spans_table(const TableSample& sample, const Record& record) {
  const std::size_t filled = record.filled_cells();
  const auto is_fuller = [&](const Record& other) { return other.filled_cells() > filled; };
  if (filled <= 1 && std::any_of(sample.records.begin(), sample.records.end(), is_fuller)) return false;
  return record.cells.size() + 1 >= sample.width;  // Rows may end in a separator that the header lacks.
}

std::string_view cell_below(const TableSample& sample, std::size_t record, std::size_t column) {
  for (std::size_t i = record + 1; i < sample.records.size(); ++i) {
    const auto& cells = sample.records[i].cells;
    if (column < cells.size() && !is_missing(cells[column].text)) return cells[column].text;
  }
  return {};
}

bool is_year(std::string_view text) {
  return text.size() == 4 && all_digits(text) && text >= "1700" && text <= "2200";
}

/// Whether a row's numbers are different years, above a column that holds something else too.
bool has_years_as_headings(const TableSample& sample, std::size_t record) {
  const auto& cells = sample.records[record].cells;
  std::set<std::string_view> years;
  bool stands_out = false;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string_view text = cells[column].text;
    if (!is_number(text)) continue;
    if (!is_year(text) || !years.insert(text).second) return false;
    for (std::size_t i = record + 1; i < sample.records.size() && !stands_out; ++i) {
      const auto& below = sample.records[i].cells;
      stands_out = column < below.size() && is_number(below[column].text) && !is_year(below[column].text);
    }
  }
  return stands_out && cells.size() > 1;
}

/// Whether a label is followed by three or more whole numbers that count up, as months or ages do.
bool counts_up(const Record& record) {
  const auto& cells = record.cells;
  if (cells.size() < 4 || is_number(cells[0].text)) return false;
  for (std::size_t column = 2; column < cells.size(); ++column) {
    if (!all_digits(cells[column - 1].text) || !all_digits(cells[column].text)) return false;
    if (parse_number(cells[column].text, '.').bits != parse_number(cells[column - 1].text, '.').bits + 1)
      return false;
  }
  return true;
}

}  // namespace

bool resembles_value(std::string_view text) {
  if (text.empty()) return false;
  if (is_number(text) || is_missing(text)) return true;
  if (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'))) return true;
  if (text >= "\uff10" && text < "\uff1a") return true;  // It starts with a full-width digit.
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto* digit = std::find_if(text.begin(), text.end(), is_digit);
  const bool at_start = digit - text.begin() <= 4;  // After at most a sign and a currency symbol.
  return digit != text.end() && at_start && std::none_of(text.begin(), digit, is_letter);
}

std::vector<std::size_t> columns_named(const Record& header, std::string_view name) {
  while (name.starts_with(' ')) name.remove_prefix(1);
  while (name.ends_with(' ')) name.remove_suffix(1);
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    const std::string found = header.cells[column].unquoted();
    if (found == name) exact.push_back(column);
    // numpy.savetxt writes its header as a comment.
    const std::size_t prefix = column == 0 && found.starts_with("# ") ? 2 : 0;
    if (same_but_for_case(std::string_view(found).substr(prefix), name)) loose.push_back(column);
  }
  return exact.empty() ? loose : exact;
}

std::optional<std::size_t> header_holding(const TableSample& sample, std::string_view name) {
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < sample.records.size(); ++i) {
    const Record& record = sample.records[i];
    const std::vector<std::size_t> columns = columns_named(record, name);
    if (columns.empty()) continue;
    if (spans_table(sample, record)) return i;
    if (!first) first = i;
  }
  return first;
}

std::optional<std::size_t> likeliest_header(const TableSample& sample) {
  std::optional<std::size_t> best;
  std::ptrdiff_t most_words = 0;
  for (std::size_t i = 0; i < sample.records.size(); ++i) {
    const auto& cells = sample.records[i].cells;
    const std::ptrdiff_t words = std::count_if(cells.begin(), cells.end(), is_word);
    if (words <= most_words) continue;
    best = i;
    most_words = words;
  }
  return best;
}

std::optional<std::size_t> first_value(const TableSample& sample, std::size_t column) {
  for (std::size_t i = 0; i < sample.records.size(); ++i) {
    const Record& record = sample.records[i];
    if (sample.is_comment(record) || column >= record.cells.size()) continue;
    const std::string_view text = record.cells[column].text;
    // Above numbers, "true" is a name.
    if (resembles_value(text) || (is_truth(text) && !is_number(cell_below(sample, i, column)))) return i;
  }
  return std::nullopt;
}

std::optional<std::size_t> header_above(const TableSample& sample, std::size_t column, std::size_t value) {
  // The topmost candidate of the last block, so that text between it and the first value is reported.
  std::optional<std::size_t> header;
  for (std::size_t i = value; i-- > 0;) {
    const Record& record = sample.records[i];
    if (record.filled_cells() == 0 && header) break;
    if (sample.is_comment(record) || column >= record.cells.size() || record.cells[column].text.empty())
      continue;
    if (spans_table(sample, record)) header = i;
  }
  return header;
}

bool may_be_header(const TableSample& sample, std::size_t record) {
  if (record + 1 >= sample.records.size()) return false;
  const auto& cells = sample.records[record].cells;
  const auto& below = sample.records[record + 1].cells;
  const bool has_unnamed_index = cells[0].text.empty() && !below[0].text.empty();  // As pandas writes it.
  if (has_unnamed_index || has_years_as_headings(sample, record)) return true;
  if (counts_up(sample.records[record]) && !counts_up(sample.records[record + 1])) return true;
  for (std::size_t column = 0; column < std::min(cells.size(), below.size()); ++column) {
    if (is_word(cells[column]) && is_number(below[column].text)) return true;
  }
  return false;
}

RowNames row_names_below(const TableSample& sample, std::size_t header) {
  const auto is_quoted = [](const Cell& cell) { return cell.quoted; };
  const Record& names = sample.records[header];
  if (names.cells.size() + 1 != sample.width || sample.is_comment(names)) return RowNames::absent;
  // R quotes the header and the row names, but no number.
  bool is_quoted_as_by_r = std::ranges::all_of(names.cells, is_quoted);
  bool has_bare_cell = false;
  bool fills_last_cell = false;
  bool is_unique = true;
  std::set<std::string_view> seen;
  for (std::size_t i = header + 1; i < sample.records.size(); ++i) {
    const Record& row = sample.records[i];
    if (row.is_blank() || sample.is_comment(row)) continue;
    if (row.cells.size() != sample.width) return RowNames::absent;
    is_quoted_as_by_r = is_quoted_as_by_r && row.cells.front().quoted;
    has_bare_cell = has_bare_cell || !std::all_of(row.cells.begin(), row.cells.end() - 1, is_quoted);
    fills_last_cell = fills_last_cell || !row.cells.back().text.empty();
    is_unique = seen.insert(row.cells.front().text).second && is_unique;
  }
  if (!is_unique) return RowNames::absent;
  // Otherwise the rows merely end in a separator.
  if (!fills_last_cell) return is_quoted_as_by_r && has_bare_cell ? RowNames::unclear : RowNames::absent;
  // A decimal comma adds a cell too.
  return is_quoted_as_by_r || sample.separator != ',' ? RowNames::present : RowNames::unclear;
}

}  // namespace cltally::cli
