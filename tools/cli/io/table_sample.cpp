#include "io/table_sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>

#include "io/ascii.hpp"
#include "io/errors.hpp"
#include "io/number_parser.hpp"

namespace cltally::cli {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t sample_cells = std::size_t{1} << 20;

/// How the text looks when split by one separator.
struct Trial {
  TableSample sample;
  /// How many records have the sample's width; 0 if they do not make a table.
  std::size_t agreeing = 0;
  std::exception_ptr fault;
};

Trial split(const FileContent& file, const TextOptions& options, char separator, TextPosition start) {
  Trial trial;
  TableSample& sample = trial.sample;
  sample.separator = separator;
  sample.end = start;
  sample.skips_comments = options.skips_comments;
  RecordReader reader(file, separator, start);
  try {
    Record record;
    for (std::size_t cells = 0; sample.records.size() < sample_rows && cells < sample_cells;) {
      if (!reader.next(record)) break;
      sample.end = reader.position();
      // One blank record stands for a run of them, which could otherwise fill the sample.
      if (record.is_blank() && !sample.records.empty() && sample.records.back().is_blank()) continue;
      cells += record.cells.size();
      sample.records.push_back(record);
    }
  } catch (const DataError&) {
    trial.fault = std::current_exception();  // It may only mean that this is not the separator.
  }
  return trial;
}

void measure(Trial& trial, const FileContent& file, std::optional<char> mark_of_whole_lines) {
  TableSample& sample = trial.sample;
  std::map<std::size_t, std::size_t> rows_of_width;
  std::size_t rows = 0;
  std::size_t last_width = 0;
  for (const Record& record : sample.records) {
    if (record.is_blank() || sample.is_comment(record)) continue;
    last_width = record.cells.size();
    if (mark_of_whole_lines) {
      const Cell& last = record.cells.back();
      const std::string_view line(file.bytes.data() + record.start.offset,
                                  last.text.data() + last.text.size());
      const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
      if (parse_number(line.substr(indent), *mark_of_whole_lines).is_number()) last_width = 1;
    }
    ++rows_of_width[last_width];
    ++rows;
  }
  for (const auto& [width, count] : rows_of_width) {
    if (width == 1 || count < trial.agreeing) continue;
    sample.width = width;
    trial.agreeing = count;
  }
  // Titles can outnumber the rows of a short table, but they do not come last.
  const std::size_t split_rows = rows - rows_of_width[1];
  if (2 * split_rows <= rows && (last_width == 1 || split_rows < 2)) trial.agreeing = 0;
}

Trial best_split(const FileContent& file, const TextOptions& options, TextPosition start,
                 std::optional<char> mark_of_whole_lines) {
  Trial best;
  // The comma comes last, to lose a tie: it also occurs in numbers and in prose.
  for (const char separator : {'\t', ';', '|', ','}) {
    Trial trial = split(file, options, separator, start);
    measure(trial, file, mark_of_whole_lines);
    if (trial.agreeing > best.agreeing) best = std::move(trial);
  }
  if (best.agreeing > 0) return best;

  Trial spaced = split(file, options, ' ', start);
  measure(spaced, file, std::nullopt);
  const auto& records = spaced.sample.records;
  const auto holds_a_value = [](const Record& record) {
    return holds_a_number(record) || is_truth(record.cells.back().text);
  };
  if (spaced.agreeing > 0 && std::any_of(records.begin(), records.end(), holds_a_value)) return spaced;
  return split(file, options, no_separator, start);
}

}  // namespace

TableSample sample_table(const FileContent& file, const TextOptions& options, bool commas_in_numbers) {
  const std::string_view text = file.bytes;
  TextPosition start;
  std::optional<char> separator = options.separator;

  // Excel's convention: a first line of "sep=;".
  if (text.size() > 5 && equal_ignoring_case(text.substr(0, 4), "sep=") && text.find_first_of("\r\n") == 5) {
    if (!separator) separator = text[4];
    start = next_line(text, start);
  }
  if (const std::uint64_t header = options.header_line.value_or(0); header > 0) {
    while (start.line < header && start.offset < text.size()) start = next_line(text, start);
    if (start.offset == text.size()) {
      throw RunError(fmt::format("--header {}: {} has no such line", header, file.name));
    }
  }

  Trial trial =
      separator ? split(file, options, *separator, start)
                : best_split(file, options, start, commas_in_numbers ? options.decimal_mark : std::nullopt);
  if (trial.fault) std::rethrow_exception(trial.fault);
  if (separator) measure(trial, file, std::nullopt);
  if (trial.agreeing == 0) trial.sample.width = 1;
  return std::move(trial.sample);
}

bool holds_a_number(const Record& record) {
  return std::any_of(record.cells.begin(), record.cells.end(),
                     [](const Cell& cell) { return is_number(cell.text); });
}

bool has_comment_mark(const Record& record) {
  const auto& [text, quoted] = record.cells.front();
  if (quoted || !(text.starts_with('#') || text.starts_with('%') || text.starts_with("//"))) return false;
  const bool is_spreadsheet_error =
      is_missing(text) || is_one_of(text, {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"});
  return !is_spreadsheet_error;
}

bool reads_as_comment(const Record& record) {
  const Cell& first = record.cells.front();
  return !first.quoted && (first.text == "#" || first.text.starts_with("# ") || first.text.starts_with("##"));
}

bool TableSample::is_comment(const Record& record) const {
  return skips_comments ? *skips_comments && has_comment_mark(record) : reads_as_comment(record);
}

}  // namespace cltally::cli
