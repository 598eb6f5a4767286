#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/file_content.hpp"
#include "io/host_array.hpp"
#include "io/key_column.hpp"
#include "io/text_options.hpp"

namespace cltally::cli {

struct ColumnRequest {
  /// A name, or a number from 1. Without it the table must have one column.
  std::optional<std::string> column{};
  bool integers_only = false;
  /// For rows that pair up with those of another file, where passing over a blank one would shift the rest.
  bool blank_rows_are_empty_cells = false;
};

/// Reads one column of UTF-8 text. Adds to `notes` what the user should know about how it was read.
/// Throws DataError, naming the line and column, for a bad or ambiguous cell.
[[nodiscard]] HostArray read_text_column(const FileContent& file, const ColumnRequest& request,
                                         const TextOptions& options, std::vector<std::string>& notes);

/// The same for a column of keys, which may be text.
[[nodiscard]] Keys read_text_keys(const FileContent& file, const ColumnRequest& request,
                                  const TextOptions& options, std::vector<std::string>& notes);

/// A column of numbers, with the keys that are in the same rows.
[[nodiscard]] std::pair<Keys, HostArray> read_keyed_column(const FileContent& file,
                                                           const std::optional<std::string>& keys,
                                                           const ColumnRequest& request,
                                                           const TextOptions& options,
                                                           std::vector<std::string>& notes);

}  // namespace cltally::cli
