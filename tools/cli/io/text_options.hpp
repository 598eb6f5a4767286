#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cltally::cli {

/// What the user has said about their text files. Whatever is absent is worked out from the file.
struct TextOptions {
  std::optional<char> separator{};
  /// '.' or ','.
  std::optional<char> decimal_mark{};
  /// The line with the column names; 0 if there is none.
  std::optional<std::uint64_t> header_line{};
  bool skip_empty = false;
  /// Whether rows that start with a comment's mark are comments, or else data.
  std::optional<bool> skips_comments{};
  /// Whether a header that is one name short lacks the first.
  std::optional<bool> has_row_names{};
  /// Whether keys that are equal as numbers are one key.
  std::optional<bool> keys_are_numbers{};
  std::string encoding = "UTF-8";
};

}  // namespace cltally::cli
