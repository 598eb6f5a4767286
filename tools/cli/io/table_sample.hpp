#pragma once

#include <optional>
#include <vector>

#include "io/record_reader.hpp"
#include "io/text_options.hpp"

namespace cltally::cli {

/// The first records of a text file, split by the separator that suits them.
struct TableSample {
  char separator = no_separator;
  /// The usual number of cells in a record.
  std::size_t width = 1;
  /// Blank ones included.
  std::vector<Record> records;
  /// Just after the last of them.
  TextPosition end;
  /// As in TextOptions.
  std::optional<bool> skips_comments;

  /// Whether a record above the table is a comment.
  [[nodiscard]] bool is_comment(const Record& record) const;

  /// Where the text goes on after a record.
  [[nodiscard]] TextPosition after(std::size_t record) const {
    return record + 1 < records.size() ? records[record + 1].start : end;
  }
};

/// Starts at the header line, if the options give one. With `commas_in_numbers`, a line that reads as one
/// number with the options' decimal mark is not taken for cells.
[[nodiscard]] TableSample sample_table(const FileContent& file, const TextOptions& options,
                                       bool commas_in_numbers);

[[nodiscard]] bool holds_a_number(const Record& record);

/// Whether it starts with #, % or //, as "#2,500" does, but also "#ff0000,3" and "% change,5". "#N/A" does
/// not.
[[nodiscard]] bool has_comment_mark(const Record& record);

/// Whether the mark is set apart, as in "# made by ...".
[[nodiscard]] bool reads_as_comment(const Record& record);

}  // namespace cltally::cli
