#pragma once

#include <optional>
#include <string>

#include "io/record_reader.hpp"
#include "io/text_options.hpp"

namespace cltally::cli {

/// Where one column's cells are in a text file.
struct TableLayout {
  char separator = no_separator;
  TextPosition data_start;
  /// From 0.
  std::size_t column = 0;
  /// For messages: its number from 1, and its name if it has one.
  std::string column_label;
  /// The cells in the header, or in a usual row if there is none.
  std::size_t width = 1;
  /// Rows may have this many cells instead, since some programs end only rows or only headers with a
  /// separator.
  std::size_t row_width = 1;
  /// The user named no column, so every other cell must be empty.
  bool sole_column = false;
  /// Says which line was taken for a header although it might be a damaged value.
  std::optional<std::string> doubt;
};

/// `column` is a name, or a number from 1; without it the table must have one column.
/// Throws RunError if there is no such column, and DataError if the file is ambiguous.
[[nodiscard]] TableLayout find_layout(const FileContent& file, const std::optional<std::string>& column,
                                      const TextOptions& options);

/// Another column of the rows that `numbers` describes. Text cannot show where those start, but numbers can.
[[nodiscard]] TableLayout layout_beside(const FileContent& file, const TableLayout& numbers,
                                        const std::optional<std::string>& column, const TextOptions& options);

}  // namespace cltally::cli
