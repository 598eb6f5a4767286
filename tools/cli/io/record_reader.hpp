#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_content.hpp"

namespace cltally::cli {

/// A table of one column has no separator. A line end stands in, since it ends a cell anyway.
inline constexpr char no_separator = '\n';

struct Cell {
  /// Without the quotes and spaces around it. Quotes inside are still doubled.
  std::string_view text;
  bool quoted = false;

  /// With each doubled quote as one.
  [[nodiscard]] std::string unquoted() const;
};

/// A place in a text file, at the start of a line.
struct TextPosition {
  std::size_t offset = 0;
  std::uint64_t line = 1;
};

/// A row of cells. It spans several lines if a quoted cell holds a line break.
struct Record {
  TextPosition start;
  std::vector<Cell> cells;

  [[nodiscard]] std::size_t filled_cells() const;
  [[nodiscard]] bool is_blank() const {
    for (const Cell& cell : cells) {
      if (!cell.text.empty()) return false;
    }
    // A lone "" is how a table of one column keeps an empty cell apart from a blank line.
    return cells.size() != 1 || !cells.front().quoted;
  }
};

/// Splits text as RFC 4180 does, with any line ends. A space as the separator means any run of blanks.
class RecordReader {
 public:
  RecordReader(const FileContent& file, char separator, TextPosition start);

  /// False at the end of the text. Throws DataError for a quote that is never closed.
  bool next(Record& record);
  [[nodiscard]] TextPosition position() const {
    return {static_cast<std::size_t>(cursor_ - file_.bytes.data()), line_};
  }

 private:
  [[nodiscard]] bool is_padding(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
  [[nodiscard]] bool at_line_end() const { return cursor_ == end_ || *cursor_ == '\n' || *cursor_ == '\r'; }
  void skip_padding();
  std::string_view text_until_cell_end(const char* start);
  Cell quoted_cell(std::size_t column);

  const FileContent& file_;
  const char* cursor_;
  const char* end_;
  std::uint64_t line_;
  char separator_;
  std::array<bool, 256> ends_cell_{};
};

/// The start of the next line, whatever quotes this one holds.
[[nodiscard]] TextPosition next_line(std::string_view text, TextPosition position);

}  // namespace cltally::cli
