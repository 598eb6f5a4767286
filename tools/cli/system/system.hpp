// What the program needs of the operating system beyond the standard library. posix.cpp and windows.cpp each
// provide it. A function that fails sets errno.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cltally::cli::system {

/// Arguments are UTF-8 on Windows too, which MinGW's `path` does not assume of a plain string.
[[nodiscard]] inline std::filesystem::path as_path(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

/// Makes standard input and output carry bytes as they are, and a terminal show UTF-8.
void prepare_standard_streams();
[[nodiscard]] bool is_terminal(std::FILE* stream);
/// Of standard output.
[[nodiscard]] std::optional<std::size_t> terminal_columns();
[[nodiscard]] bool terminal_shows_utf8();
[[nodiscard]] bool is_standard_input(const std::filesystem::path& path);
[[nodiscard]] std::uint64_t memory_bytes();

struct Mapping {
  std::shared_ptr<const void> start;
  std::size_t size;
};

/// Nothing unless it is a regular file, not empty, of which nothing has been read.
[[nodiscard]] std::optional<Mapping> map(std::FILE* file);
/// The number of bytes read, which is 0 at the end and -1 on failure. Several threads may call it at once.
[[nodiscard]] std::int64_t read_at(std::FILE* file, std::uint64_t offset, std::span<char> destination);

[[nodiscard]] std::filesystem::path behind_links(std::filesystem::path path);
/// For a folder, whether files may be made in it.
[[nodiscard]] bool may_write(const std::filesystem::path& path);

/// A new file, with the permissions of `model` if that exists.
[[nodiscard]] std::FILE* create(const std::filesystem::path& path, const std::filesystem::path& model);
/// The same with no name, which leaves nothing behind however the process ends. Only Linux has such files.
[[nodiscard]] std::FILE* create_nameless(const std::filesystem::path& folder,
                                         const std::filesystem::path& model);
[[nodiscard]] bool give_name(std::FILE* nameless, const std::filesystem::path& path);
[[nodiscard]] bool flush_to_disk(std::FILE* file);
/// Holds until the next call, and `path` must last as long. Null is no file.
void remove_if_interrupted(const std::filesystem::path::value_type* path);

}  // namespace cltally::cli::system
