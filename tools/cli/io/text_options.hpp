#pragma once

#include <cstdint>
#include <optional>

namespace cltally::cli {

/// What the user has said about their text files. Whatever is absent is worked out from the file.
struct TextOptions {
  std::optional<char> separator{};
  /// '.' or ','.
  std::optional<char> decimal_mark{};
  /// The line with the column names; 0 if there is none.
  std::optional<std::uint64_t> header_line{};
  bool skip_empty = false;
};

}  // namespace cltally::cli
