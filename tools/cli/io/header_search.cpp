#include "io/header_search.hpp"

#include <algorithm>
#include <string>

#include "io/ascii.hpp"
#include "io/number_parser.hpp"

namespace cltally::cli {
namespace {

std::string name_in(const Cell& cell) {
  std::string name;
  for (std::size_t i = 0; i < cell.text.size(); ++i) {
    name += cell.text[i];
    if (cell.quoted && cell.text[i] == '"') ++i;
  }
  return name;
}

bool is_word(const Cell& cell) { return !is_missing(cell.text) && !is_number(cell.text); }

/// True for "12", but also for "12abc", "$12", "#DIV/0!" and "NA": skipping those would lose a row.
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

/// A spreadsheet pads a title to the table's width, so one filled cell among several is not a header.
bool spans_table(const TableSample& sample, const Record& record) {
  const std::size_t filled = record.filled_cells();
  const auto is_fuller = [&](const Record& other) { return other.filled_cells() > filled; };
  if (filled <= 1 && std::any_of(sample.records.begin(), sample.records.end(), is_fuller)) return false;
  return record.cells.size() + 1 >= sample.width;  // Rows may end in a separator that the header lacks.
}

}  // namespace

std::vector<std::size_t> columns_named(const Record& header, std::string_view name) {
  while (name.starts_with(' ')) name.remove_prefix(1);
  while (name.ends_with(' ')) name.remove_suffix(1);
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    const std::string found = name_in(header.cells[column]);
    if (found == name) exact.push_back(column);
    // numpy.savetxt writes its header as a comment.
    const std::size_t prefix = column == 0 && found.starts_with("# ") ? 2 : 0;
    if (equal_ignoring_case(std::string_view(found).substr(prefix), name)) loose.push_back(column);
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
    if (is_comment(record) || column >= record.cells.size()) continue;
    if (resembles_value(record.cells[column].text)) return i;
  }
  return std::nullopt;
}

std::optional<std::size_t> header_above(const TableSample& sample, std::size_t column, std::size_t value) {
  // The topmost candidate of the last block, so that text between it and the first value is reported.
  std::optional<std::size_t> header;
  for (std::size_t i = value; i-- > 0;) {
    const Record& record = sample.records[i];
    if (record.filled_cells() == 0 && header) break;
    if (is_comment(record) || column >= record.cells.size() || record.cells[column].text.empty()) continue;
    if (spans_table(sample, record)) header = i;
  }
  return header;
}

bool may_be_header(const TableSample& sample, std::size_t record) {
  if (record + 1 >= sample.records.size()) return false;
  const auto& cells = sample.records[record].cells;
  const auto& below = sample.records[record + 1].cells;
  for (std::size_t column = 0; column < std::min(cells.size(), below.size()); ++column) {
    const bool unnamed_index = column == 0 && cells[0].text.empty();  // As pandas writes it.
    if ((is_word(cells[column]) || unnamed_index) && is_number(below[column].text)) return true;
  }
  return false;
}

}  // namespace cltally::cli
