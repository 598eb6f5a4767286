#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace cltally::cli {

/// All the bytes of an input. Copies share them.
struct FileContent {
  /// As messages show it.
  std::string name;
  std::string_view bytes;
  std::shared_ptr<const void> owner;
  /// Set for a regular file. Copies some bytes without mapping them in, from any thread. Throws RunError.
  std::function<void(std::uint64_t offset, std::uint64_t count, char* destination)> read_at{};
};

/// Maps a regular file, or reads a pipe to its end. "-" is standard input. Throws RunError.
[[nodiscard]] FileContent load_file(const std::string& path);

[[nodiscard]] FileContent content_of(std::string name, std::string bytes);

}  // namespace cltally::cli
