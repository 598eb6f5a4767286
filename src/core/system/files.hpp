// What private files need of the operating system. posix.cpp and windows.cpp each provide it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

namespace cltally::detail {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Nothing if the variable is not set.
std::optional<std::filesystem::path> path_in_environment(const char* variable);

bool is_private_folder(const std::filesystem::path& path);
bool is_writable_folder(const std::filesystem::path& path);

/// Null unless it is a regular file that this user owns and no other may write. It judges the file that was
/// opened, since a name may change hands.
File open_private(const std::filesystem::path& path);
/// Null if the name is taken.
File create_private(const std::filesystem::path& path, std::uint64_t bytes);

}  // namespace cltally::detail
