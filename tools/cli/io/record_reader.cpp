#include "io/record_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/errors.hpp"

namespace cltally::cli {
namespace {

/// Bounds the memory that a file with no line ends can take.
constexpr std::size_t max_cells = std::size_t{1} << 16;

}  // namespace

std::string Cell::unquoted() const {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    plain += text[i];
    if (quoted && text[i] == '"') ++i;
  }
  return plain;
}

std::size_t Record::filled_cells() const {
  return std::count_if(cells.begin(), cells.end(), [](const Cell& cell) { return !cell.text.empty(); });
}

RecordReader::RecordReader(const FileContent& file, char separator, TextPosition start)
    : file_(file),
      cursor_(file.bytes.data() + start.offset),
      end_(file.bytes.data() + file.bytes.size()),
      line_(start.line),
      separator_(separator) {
  ends_cell_['\n'] = ends_cell_['\r'] = ends_cell_[static_cast<unsigned char>(separator)] = true;
  if (separator == ' ') ends_cell_['\t'] = true;
}

inline void RecordReader::skip_padding() {
  while (cursor_ != end_ && is_padding(*cursor_)) ++cursor_;
}

inline std::string_view RecordReader::text_until_cell_end(const char* start) {
  const char* stop = cursor_;
  while (stop != end_ && !ends_cell_[static_cast<unsigned char>(*stop)]) ++stop;
  cursor_ = stop;
  while (stop != start && is_padding(stop[-1])) --stop;
  return {start, static_cast<std::size_t>(stop - start)};
}

Cell RecordReader::quoted_cell(std::size_t column) {
  const char* opening = cursor_;
  const std::uint64_t first_line = line_;
  const auto unclosed = [&] {
    return DataError(fmt::format("{}, column {}: the quote that opens this cell is not closed",
                                 line_place(file_.name, first_line), column));
  };

  const char* closing = opening + 1;
  for (;; ++closing) {
    if (closing == end_) throw unclosed();
    const char following = closing + 1 == end_ ? '\0' : closing[1];
    if (*closing == '"') {
      if (following != '"') break;
      ++closing;
    } else if (*closing == '\n' || (*closing == '\r' && following != '\n')) {
      ++line_;
    }
  }

  cursor_ = closing + 1;
  if (!text_until_cell_end(cursor_).empty()) {
    // Text after the quotes is harmless on one line. Over several, a stray quote has swallowed rows.
    if (line_ != first_line) throw unclosed();
    return {text_until_cell_end(opening), false};
  }
  const char* start = opening + 1;
  while (start != closing && is_padding(*start)) ++start;
  while (closing != start && is_padding(closing[-1])) --closing;
  return {{start, static_cast<std::size_t>(closing - start)}, true};
}

bool RecordReader::next(Record& record) {
  if (cursor_ == end_) return false;
  record.start = position();
  record.cells.clear();
  while (true) {
    skip_padding();
    Cell& cell = record.cells.emplace_back();
    if (cursor_ != end_ && *cursor_ == '"') {
      cell = quoted_cell(record.cells.size());
    } else {
      cell.text = text_until_cell_end(cursor_);
    }
    if (separator_ == ' ') skip_padding();
    if (at_line_end()) break;
    if (separator_ != ' ') ++cursor_;
    if (record.cells.size() == max_cells) {
      throw DataError(fmt::format("{}: a row may have at most {} cells; put one number on each line",
                                  line_place(file_.name, record.start.line), max_cells));
    }
  }
  if (cursor_ != end_ && *cursor_ == '\r') ++cursor_;
  if (cursor_ != end_ && *cursor_ == '\n') ++cursor_;
  ++line_;
  return true;
}

TextPosition next_line(std::string_view text, TextPosition position) {
  const std::size_t end = text.find_first_of("\r\n", position.offset);
  if (end == std::string_view::npos) return {text.size(), position.line + 1};
  return {end + (text.substr(end, 2) == "\r\n" ? 2 : 1), position.line + 1};
}

}  // namespace cltally::cli
