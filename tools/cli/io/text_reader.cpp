#include "io/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/ascii.hpp"
#include "io/column_builder.hpp"
#include "io/decimal_mark.hpp"
#include "io/errors.hpp"
#include "io/header_search.hpp"
#include "io/progress.hpp"
#include "io/table_layout.hpp"
#include "io/table_sample.hpp"

namespace cltally::cli {
namespace {

constexpr std::size_t rows_per_progress_update = std::size_t{1} << 16;

bool is_total_label(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  return is_one_of(text, {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"});
}

/// One pass over the rows of a table.
class ColumnReading {
 public:
  ColumnReading(const FileContent& file, const TableLayout& layout, const ColumnRequest& request,
                const TextOptions& options)
      : file_(file),
        layout_(layout),
        request_(request),
        options_(options),
        places_(file.name, layout.column_label),
        // Semicolons are what spreadsheets use where the comma is the decimal mark.
        judge_(options.decimal_mark, layout.separator != ';', request.integers_only, places_),
        builder_(places_, request.integers_only) {}

  /// Also collects the keys in a column of the same rows. If that is this one, it reads no numbers.
  void take_keys(const TableLayout& keys, bool alone) {
    keys_.emplace(RowPlaces(file_.name, keys.column_label));
    key_column_ = keys.column;
    reads_numbers_ = !alone;
  }

  void read_rows() {
    Progress progress(file_.name, file_.bytes.size());
    RecordReader reader(file_, layout_.separator, layout_.data_start);
    Record record;
    TextPosition last_row;
    std::uint64_t blank_rows = 0;
    while (reader.next(record)) {
      if (record.is_blank()) {
        ++blank_rows;
        continue;
      }
      if (is_commented_out(record)) continue;
      if (blank_rows > 0) pass_blank_rows(record.start.line, std::exchange(blank_rows, 0));
      add_row(record);
      last_row = record.start;
      if (++rows_ % rows_per_progress_update == 0) progress.update(record.start.offset);
      if (builder_.size() == rows_per_progress_update) reserve_for_rest(record.start.offset);
    }
    if (marked_row_ && has_plain_row_) fail_comment_or_data(*marked_row_);
    if (rows_ > 1) refuse_totals_row(last_row);
  }

  [[nodiscard]] std::optional<char> mark_for_second_reading() const {
    return judge_.mark_for_second_reading();
  }
  [[nodiscard]] HostArray finish() && { return std::move(builder_).finish(); }
  [[nodiscard]] Keys finish_keys() { return std::move(keys_).value().finish(options_, layout_.separator); }

 private:
  /// A row with a comment's mark is data if all rows have one, as colours and ranks do. Otherwise it is a
  /// comment only if it could not be data.
  bool is_commented_out(const Record& record) {
    if (!has_comment_mark(record)) {
      has_plain_row_ = true;
      return false;
    }
    if (options_.skips_comments) return *options_.skips_comments;
    const std::size_t cells = record.cells.size();
    if (cells == layout_.width || cells == layout_.row_width) {
      const std::string_view text = record.cells[layout_.column].text;
      // A spreadsheet shows "####" for a number that is too wide.
      const bool is_value = !reads_numbers_ || is_number(text) || is_truth(text) ||
                            text.find_first_not_of('#') == std::string_view::npos;
      if (reads_as_comment(record) && (!is_value || text.empty() || text == "#")) return true;
      if (reads_as_comment(record) || !(is_value || is_missing(text))) fail_comment_or_data(record.start);
      if (!marked_row_) marked_row_ = record.start;
      return false;
    }
    if (!reads_as_comment(record)) fail_comment_or_data(record.start);
    return true;
  }

  [[noreturn]] void fail_comment_or_data(TextPosition row) const {
    throw DataError(fmt::format("{}: {} may be a comment or data; use --comments skip or --comments data",
                                places_.describe_line(row.line), in_quotes(line_at(row))));
  }

  void add_row(const Record& record) {
    const std::uint64_t line = record.start.line;
    if (record.cells.size() != layout_.width || (layout_.sole_column && layout_.width > 1))
      check_width(record);
    if (keys_) keys_->add(key_column_ < record.cells.size() ? record.cells[key_column_] : Cell{}, line);
    if (!reads_numbers_) return;
    const Cell& cell = record.cells[layout_.column];
    if (layout_.separator == no_separator && !options_.decimal_mark) check_commas(cell, line);

    const ParsedNumber number = judge_.parse(cell.text, line);
    if (!number.is_number()) {
      if (is_missing(cell.text)) return add_empty(cell.text, line);
      if (is_truth(cell.text))
        return add_value({equal_ignoring_case(cell.text, "true") ? 1U : 0U, ParsedNumber::Kind::integer},
                         true, cell.text, line);
      if (builder_.size() == 0 && may_belong_to_header(cell.text)) fail_first_row(cell.text, line);
    }
    add_value(number, false, cell.text, line);
  }

  void add_value(const ParsedNumber& number, bool is_boolean, std::string_view text, std::uint64_t line) {
    builder_.add(number, text, line);
    if (holds_booleans_.value_or(is_boolean) != is_boolean) {
      throw DataError(fmt::format("{}: with {}, the column mixes numbers with True and False",
                                  places_.describe_line(line), in_quotes(text)));
    }
    holds_booleans_ = is_boolean;
  }

  void add_empty(std::string_view text, std::uint64_t line) {
    if (options_.skip_empty) return builder_.add_empty(line);
    throw DataError(empty_cell_message(places_.describe_line(line), text));
  }

  void pass_blank_rows(std::uint64_t next_line, std::uint64_t count) {
    if (!request_.blank_rows_are_empty_cells || rows_ == 0) return;
    for (std::uint64_t line = next_line - count; line < next_line; ++line) {
      keys_ ? keys_->add({}, line) : add_empty("", line);
    }
  }

  /// A stray or missing separator shifts cells into the wrong column.
  void check_width(const Record& record) const {
    const std::size_t cells = record.cells.size();
    const bool as_expected =
        cells == layout_.width ||
        (cells == layout_.row_width && (cells < layout_.width || record.cells.back().text.empty()));
    if (!as_expected) {
      const bool may_be_numbers = layout_.separator == ',' && cells > layout_.width;
      const char* advice = !may_be_numbers      ? ""
                           : layout_.width == 1 ? "; if the comma is part of a number, use --decimal"
                                                : "; a cell that holds a comma needs quotes";
      throw DataError(fmt::format("{}: the row {} has {} cell{}, but the table has {}{}",
                                  places_.describe_line(record.start.line), in_quotes(line_at(record.start)),
                                  cells, cells == 1 ? "" : "s", layout_.width, advice));
    }
    if (layout_.sole_column &&
        record.filled_cells() > (record.cells[layout_.column].text.empty() ? 0U : 1U)) {
      throw DataError(fmt::format("{}: the row has a second value; choose a column with FILE:COLUMN",
                                  places_.describe_line(record.start.line)));
    }
  }

  void check_commas(const Cell& cell, std::uint64_t line) const {
    if (cell.quoted || std::find(cell.text.begin(), cell.text.end(), ',') == cell.text.end()) return;
    if (!is_number(cell.text)) return;
    throw DataError(fmt::format(
        "{}: {} is one number or several cells; use --decimal comma or --decimal point for a number",
        places_.describe_line(line), in_quotes(cell.text)));
  }

  /// Such as a unit. Advising --header for "$12" would cost the user a row.
  [[nodiscard]] bool may_belong_to_header(std::string_view text) const {
    return !options_.header_line && !text.starts_with('#') && !resembles_value(text) &&
           std::none_of(text.begin(), text.end(), is_digit);
  }

  [[noreturn]] void fail_first_row(std::string_view text, std::uint64_t line) const {
    throw DataError(fmt::format("{}: {} is not a number; if it is a heading, use --header {}{}",
                                places_.describe_line(line), in_quotes(text), line,
                                request_.column ? fmt::format(" and FILE:{}", layout_.column + 1) : ""));
  }

  /// Reading a spreadsheet's own total as data would double a sum.
  void refuse_totals_row(TextPosition last_row) const {
    Record record;
    RecordReader(file_, layout_.separator, last_row).next(record);
    const auto label = std::find_if(record.cells.begin(), record.cells.end(),
                                    [](const Cell& cell) { return !cell.text.empty(); });
    if (label == record.cells.end() || !is_total_label(label->text)) return;
    if (is_missing(record.cells[layout_.column].text)) return;
    throw DataError(fmt::format("{}: the last row is labelled {}; remove it, or relabel it if it is data",
                                places_.describe_line(last_row.line), in_quotes(label->text)));
  }

  /// Saves the copies of a growing vector. Pages that stay unused cost nothing.
  void reserve_for_rest(std::size_t offset) {
    const std::size_t batches = file_.bytes.size() / (offset - layout_.data_start.offset) + 1;
    builder_.reserve(batches * rows_per_progress_update / 8 * 9);
  }

  [[nodiscard]] std::string_view line_at(TextPosition start) const {
    const std::string_view rest = file_.bytes.substr(start.offset);
    return rest.substr(0, rest.find_first_of("\r\n"));
  }

  const FileContent& file_;
  const TableLayout& layout_;
  const ColumnRequest& request_;
  const TextOptions& options_;
  RowPlaces places_;
  DecimalMarkJudge judge_;
  ColumnBuilder builder_;
  std::uint64_t rows_ = 0;
  std::optional<KeyColumn> keys_;
  std::size_t key_column_ = 0;
  bool reads_numbers_ = true;
  std::optional<bool> holds_booleans_;
  /// The first row with a comment's mark that was read as data.
  std::optional<TextPosition> marked_row_;
  bool has_plain_row_ = false;
};

TableLayout noted_layout(const FileContent& file, const ColumnRequest& request, const TextOptions& options,
                         std::vector<std::string>& notes) {
  TableLayout layout = find_layout(file, request.column, options);
  if (layout.doubt) notes.push_back(*layout.doubt);
  return layout;
}

/// Finishes a first reading, or reads again if that has settled the decimal mark too late.
HostArray numbers_of(ColumnReading&& first, const FileContent& file, const TableLayout& layout,
                     const ColumnRequest& request, TextOptions options) {
  options.decimal_mark = first.mark_for_second_reading();
  if (!options.decimal_mark) return std::move(first).finish();
  ColumnReading second(file, layout, request, options);
  second.read_rows();
  return std::move(second).finish();
}

}  // namespace

HostArray read_text_column(const FileContent& file, const ColumnRequest& request, const TextOptions& options,
                           std::vector<std::string>& notes) {
  const TableLayout layout = noted_layout(file, request, options, notes);
  ColumnReading reading(file, layout, request, options);
  reading.read_rows();
  return numbers_of(std::move(reading), file, layout, request, options);
}

Keys read_text_keys(const FileContent& file, const ColumnRequest& request, const TextOptions& options,
                    std::vector<std::string>& notes) {
  const TableLayout layout = noted_layout(file, request, options, notes);
  ColumnReading reading(file, layout, request, options);
  reading.take_keys(layout, true);
  reading.read_rows();
  return reading.finish_keys();
}

std::pair<Keys, HostArray> read_keyed_column(const FileContent& file, const std::optional<std::string>& keys,
                                             const ColumnRequest& request, const TextOptions& options,
                                             std::vector<std::string>& notes) {
  const TableLayout layout = noted_layout(file, request, options, notes);
  ColumnReading reading(file, layout, request, options);
  reading.take_keys(layout_beside(file, layout, keys, options), false);
  reading.read_rows();
  Keys found = reading.finish_keys();
  return {std::move(found), numbers_of(std::move(reading), file, layout, request, options)};
}

}  // namespace cltally::cli
