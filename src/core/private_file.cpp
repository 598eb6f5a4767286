#include "core/private_file.hpp"

#include <random>

#include "core/system/files.hpp"

namespace cltally::detail {

namespace fs = std::filesystem;

fs::path user_folder(const char* chosen, const char* xdg_base, const char* windows_base,
                     const char* in_home) {
  if (const auto folder = path_in_environment(chosen)) return *folder;
  for (const char* variable : {xdg_base, windows_base}) {
    if (const auto base = path_in_environment(variable); base && base->is_absolute())
      return *base / "cltally";
  }
  const fs::path home = path_in_environment("HOME").value_or("");
  return home.empty() ? home : home / in_home / "cltally";
}

bool make_private_folder(const fs::path& path) {
  std::error_code ignored;
  if (fs::create_directories(path, ignored)) fs::permissions(path, fs::perms::owner_all, ignored);
  return is_private_folder(path);
}

bool may_create_files_in(const fs::path& folder) {
  std::error_code unknown;
  const fs::space_info space = fs::space(folder, unknown);
  // A file system without a limit reports no capacity.
  return is_writable_folder(folder) && (space.free != 0 || space.capacity == 0);
}

std::optional<std::string> read_private_file(const fs::path& path, std::uint64_t max_bytes) {
  const File file = open_private(path);
  if (!file || std::fseek(file.get(), 0, SEEK_END) != 0) return std::nullopt;
  const long size = std::ftell(file.get());
  if (size < 0 || static_cast<std::uint64_t>(size) > max_bytes) return std::nullopt;
  std::rewind(file.get());
  std::string content(static_cast<std::size_t>(size), '\0');
  if (std::fread(content.data(), 1, content.size(), file.get()) != content.size()) return std::nullopt;
  return content;
}

bool write_private_file(const fs::path& path, std::string_view content) {
  const fs::path partial = fs::path(path).concat(".part" + std::to_string(std::random_device{}()));
  File file = create_private(partial, content.size());
  if (!file) return false;
  const bool is_written = std::fwrite(content.data(), 1, content.size(), file.get()) == content.size();
  std::error_code error;
  if (std::fclose(file.release()) == 0 && is_written) {
    fs::rename(partial, path, error);
    if (!error) return true;
  }
  fs::remove(partial, error);
  return false;
}

}  // namespace cltally::detail
