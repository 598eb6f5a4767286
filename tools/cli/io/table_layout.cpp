#include "io/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <span>

#include "io/ascii.hpp"
#include "io/errors.hpp"
#include "io/header_search.hpp"
#include "io/number_parser.hpp"

namespace cltally::cli {
namespace {

class LayoutFinder {
 public:
  LayoutFinder(const FileContent& file, const TextOptions& options, bool commas_in_numbers)
      : file_(file), options_(options), sample_(sample_table(file, options, commas_in_numbers)) {}

  TableLayout only_column() {
    std::vector<bool> filled(sample_.width);
    for (const Record& record : sample_.records) {
      if (record.cells.size() != sample_.width || sample_.is_comment(record)) continue;
      for (std::size_t i = 0; i < sample_.width; ++i) filled[i] = filled[i] || !record.cells[i].text.empty();
    }
    if (std::count(filled.begin(), filled.end(), true) > 1) fail_several_columns();
    const auto found = std::find(filled.begin(), filled.end(), true);
    TableLayout layout = numbered(found == filled.end() ? 0 : found - filled.begin());
    layout.sole_column = true;
    return layout;
  }

  TableLayout chosen_column(const std::string& choice) {
    std::size_t number = 0;
    if (all_digits(choice)) std::from_chars(choice.data(), choice.data() + choice.size(), number);
    const bool is_position = number >= 1 && number <= sample_.width;

    // A first row of data may well hold a "2", so only a declared header can give that meaning to a name.
    std::optional<std::size_t> header = declared_header();
    if (!options_.header_line && !is_position) header = header_holding(sample_, choice);
    if (header && !options_.header_line && is_number(choice) && !has_numeric_headings(*header)) {
      header.reset();
    }
    if (header) {
      const Record& names = header_record(*header);
      const std::vector<std::size_t> columns = columns_named(names, choice);
      if (columns.size() == 1) return below(*header, columns.front());
      if (columns.size() > 1) {
        throw DataError(fmt::format("{}: columns {} and {} are both named {}; choose one by its number",
                                    line_place(file_.name, names.start.line), columns[0] + 1, columns[1] + 1,
                                    in_quotes(choice)));
      }
    }
    if (is_position) return numbered(number - 1);
    if (std::all_of(sample_.records.begin(), sample_.records.end(), std::mem_fn(&Record::is_blank))) {
      throw DataError(fmt::format("{} is empty, so it has no column {}", file_.name, in_quotes(choice)));
    }
    const bool is_ascii = std::ranges::all_of(choice, [](unsigned char byte) { return byte < 0x80; });
    throw RunError(fmt::format("{} has no column {}; it has {}{}", file_.name, in_quotes(choice),
                               column_list(), is_ascii ? "" : ". If the file is not UTF-8, give --encoding"));
  }

 private:
  [[nodiscard]] std::optional<std::size_t> declared_header() const {
    return options_.header_line.value_or(0) > 0 ? std::optional<std::size_t>(0) : std::nullopt;
  }

  [[nodiscard]] bool has_numeric_headings(std::size_t record) const {
    const auto is_data = [&](const Record& row) {
      return row.cells.size() == sample_.width && holds_a_number(row);
    };
    const auto above = std::span(sample_.records).first(record);
    return record == likeliest_header(sample_) ||
           (std::ranges::none_of(above, is_data) && may_be_header(sample_, record));
  }

  /// The header, with its cells brought in line with those of the rows.
  const Record& header_record(std::size_t header) {
    auto& cells = sample_.records[header].cells;
    // Between spaces, the "#" of a header written as a comment would count as a column.
    if (sample_.separator == ' ' && cells.size() == sample_.width + 1 && cells.front().text == "#") {
      cells.erase(cells.begin());
    }
    if (cells.size() + 1 == sample_.width && has_row_names(header)) cells.insert(cells.begin(), Cell{});
    return sample_.records[header];
  }

  [[nodiscard]] bool has_row_names(std::size_t header) const {
    if (options_.has_row_names) return *options_.has_row_names;
    const RowNames found = row_names_below(sample_, header);
    if (found != RowNames::unclear) return found == RowNames::present;
    throw DataError(
        fmt::format("{}: the rows have one cell more than this header; use --row-names yes if each starts "
                    "with a name, or "
                    "--row-names no if each ends in a separator. {}",
                    line_place(file_.name, sample_.records[header].start.line),
                    sample_.width == 2 ? "If a comma is part of a number, use --decimal"
                                       : "A cell that holds a comma needs quotes"));
  }

  TableLayout numbered(std::size_t column) {
    if (const auto header = declared_header()) return below(*header, column);
    const std::optional<std::size_t> value = first_value(sample_, column);
    if (!options_.header_line && value) {
      if (const auto header = header_above(sample_, column, *value)) return below_guessed(*header, column);
      const Record& first = sample_.records[*value];
      if (is_number(first.cells[column].text) && may_be_header(sample_, *value))
        fail_header_or_data(first, column);
    }
    return without_header(column, value.value_or(0));
  }

  TableLayout without_header(std::size_t column, std::size_t first_value) {
    TableLayout layout{sample_.separator, sample_.end,   column, std::to_string(column + 1),
                       sample_.width,     sample_.width, false,  std::nullopt};
    for (std::size_t i = 0; i < sample_.records.size(); ++i) {
      const Record& record = sample_.records[i];
      const bool is_title = !options_.header_line && i < first_value && record.cells.size() != sample_.width;
      if (record.is_blank() || sample_.is_comment(record) || is_title) continue;
      layout.data_start = record.start;
      break;
    }
    return layout;
  }

  TableLayout below(std::size_t header, std::size_t column) {
    const auto& names = header_record(header).cells;
    TableLayout layout{sample_.separator, sample_.after(header), column, std::to_string(column + 1),
                       names.size(),      names.size(),          false,  std::nullopt};
    if (column >= names.size()) {
      throw DataError(fmt::format("{}: the header has no column {}",
                                  line_place(file_.name, sample_.records[header].start.line), column + 1));
    }
    if (!names[column].text.empty()) layout.column_label += " (" + in_quotes(names[column].text) + ")";
    const bool header_ends_in_separator =
        names.size() == sample_.width + 1 && names.back().text.empty() && column < sample_.width;
    if (names.size() + 1 == sample_.width || header_ends_in_separator) layout.row_width = sample_.width;
    return layout;
  }

  TableLayout below_guessed(std::size_t header, std::size_t column) {
    TableLayout layout = below(header, column);
    const Record& record = sample_.records[header];
    const std::string_view name = record.cells[column].text;
    // A word among numbers, or "about 12", may just as well be a damaged value.
    const bool ends_in_number = is_number(name.substr(name.rfind(' ') + 1));
    if (ends_in_number || holds_a_number(record)) fail_header_or_data(record, column);
    if (std::any_of(name.begin(), name.end(), is_digit)) {
      layout.doubt = fmt::format("{}: took {} for the column's name",
                                 line_place(file_.name, record.start.line), in_quotes(name));
    }
    return layout;
  }

  [[nodiscard]] std::string column_list() const {
    const std::optional<std::size_t> header =
        options_.header_line ? declared_header() : likeliest_header(sample_);
    if (!header || sample_.records[*header].cells.size() + 1 < sample_.width) {
      return sample_.width == 1 ? "only column 1" : fmt::format("columns 1 to {}", sample_.width);
    }
    constexpr std::size_t most_listed = 30;
    const auto& names = sample_.records[*header].cells;
    const std::size_t first = row_names_below(sample_, *header) == RowNames::present ? 2 : 1;
    std::string list;
    for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i) {
      list += fmt::format("{}{} {}", i == 0 ? "" : ", ", i + first, in_quotes(names[i].text));
    }
    return names.size() > most_listed ? fmt::format("{} and {} more", list, names.size() - most_listed)
                                      : list;
  }

  [[noreturn]] void fail_header_or_data(const Record& record, std::size_t column) const {
    throw DataError(fmt::format(
        "{}, column {}: {} may be a name or a value; use --header {} if it is a name, or else --header 0",
        line_place(file_.name, record.start.line), column + 1, in_quotes(record.cells[column].text),
        record.start.line));
  }

  [[noreturn]] void fail_several_columns() const {
    for (const Record& record : sample_.records) {
      if (sample_.separator != ',' || record.cells.size() < 2) continue;
      const std::string_view last = record.cells.back().text;
      const std::string_view line(file_.bytes.data() + record.start.offset, last.data() + last.size());
      if (!is_number(line) || likeliest_header_is_wide()) continue;
      throw DataError(fmt::format(
          "{}, column 1: {} is one number or several cells; use --decimal comma or --decimal point for a "
          "number, or choose a column with FILE:1",
          line_place(file_.name, record.start.line), in_quotes(line)));
    }
    throw RunError(
        fmt::format("{} has several columns; put one number on each line, or choose one with "
                    "FILE:COLUMN. It has {}",
                    file_.name, column_list()));
  }

  [[nodiscard]] bool likeliest_header_is_wide() const {
    const std::optional<std::size_t> header = likeliest_header(sample_);
    return header && sample_.records[*header].cells.size() > 1;
  }

  const FileContent& file_;
  const TextOptions& options_;
  TableSample sample_;
};

}  // namespace

TableLayout find_layout(const FileContent& file, const std::optional<std::string>& column,
                        const TextOptions& options) {
  // Whoever asks for a column by number expects "1,234" to be two cells.
  LayoutFinder finder(file, options, !column || !all_digits(*column));
  return column ? finder.chosen_column(*column) : finder.only_column();
}

TableLayout layout_beside(const FileContent& file, const TableLayout& numbers,
                          const std::optional<std::string>& column, const TextOptions& options) {
  std::size_t position = 0;
  if (column && all_digits(*column))
    std::from_chars(column->data(), column->data() + column->size(), position);
  if (!options.header_line && position >= 1 && position <= numbers.width) {
    TableLayout layout = numbers;
    layout.column = position - 1;
    layout.column_label = std::to_string(position);
    return layout;
  }
  TableLayout layout = find_layout(file, column, options);
  if (layout.data_start.offset == numbers.data_start.offset && layout.separator == numbers.separator)
    return layout;
  throw DataError(fmt::format(
      "{}: the rows of column {} would start on line {}, and those of column {} on line {}; "
      "use --header LINE",
      file.name, layout.column_label, layout.data_start.line, numbers.column_label, numbers.data_start.line));
}

}  // namespace cltally::cli
