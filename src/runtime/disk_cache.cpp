// An entry is a checksum, the whole key and the binary, so neither damage nor a collision of names can
// hand the driver a wrong binary. It is written under another name and renamed into place.
#include "runtime/disk_cache.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string_view>
#include <vector>

#include "runtime/support.hpp"

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace cltally::detail::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_total_bytes = 256U << 20U;
constexpr std::size_t digest_length = 16;

/// 64-bit FNV-1a, in hexadecimal.
std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string text;
  for (; text.size() < digest_length; hash >>= 4U) text += "0123456789abcdef"[hash & 15U];
  return text;
}

fs::path configured_folder() {
  if (const char* chosen = std::getenv("CLTALLY_CACHE_DIR")) return chosen;
  for (const char* variable : {"XDG_CACHE_HOME", "LOCALAPPDATA"}) {
    if (const fs::path base = environment(variable); base.is_absolute()) return base / "cltally";
  }
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache" / "cltally";
}

/// Binaries are code: one that another user could have written is never loaded.
bool is_private([[maybe_unused]] const fs::path& path) {
#ifdef _WIN32
  return true;
#else
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0;
#endif
}

std::optional<fs::path> folder() {
  const fs::path path = configured_folder();
  if (path.empty()) return std::nullopt;
  std::error_code ignored;
  if (fs::create_directories(path, ignored)) fs::permissions(path, fs::perms::owner_all, ignored);
  return is_private(path) ? std::optional(path) : std::nullopt;
}

/// The folder may be one that the user keeps other files in.
bool is_ours(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.find_first_not_of("0123456789abcdef") == digest_length &&
         (name.substr(digest_length) == ".bin" || name.substr(digest_length).starts_with(".bin.part"));
}

void evict_oldest(const fs::path& cache) {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(cache, error), end; !error && file != end; file.increment(error)) {
    std::error_code gone;
    Entry entry{file->last_write_time(gone), file->file_size(gone), file->path()};
    if (!gone && is_ours(entry.path)) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > max_total_bytes) fs::remove(entry.path, error);
  }
}

}  // namespace

bool enabled() { return folder().has_value(); }

std::optional<std::string> load(const std::string& key) {
  const auto cache = folder();
  if (!cache) return std::nullopt;
  const fs::path path = *cache / (digest(key) + ".bin");
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (error || bytes <= digest_length + key.size() || bytes > max_total_bytes || !is_private(path)) {
    return std::nullopt;
  }
  std::string entry(bytes, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), static_cast<std::streamsize>(bytes));
  const std::string_view body = std::string_view(entry).substr(digest_length);
  if (!entry.starts_with(digest(body)) || !body.starts_with(key)) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return std::string(body.substr(key.size()));
}

void store(const std::string& key, const std::string& binary) {
  const auto cache = folder();
  if (!cache || binary.empty()) return;
  const fs::path path = *cache / (digest(key) + ".bin");
  const fs::path partial = fs::path(path).concat(".part" + std::to_string(std::random_device{}()));
  const std::string body = key + binary;
  std::error_code error;
  std::ofstream file(partial, std::ios::binary);
  fs::permissions(partial, fs::perms::owner_read | fs::perms::owner_write, error);
  file << digest(body) << body;
  file.close();
  if (file) fs::rename(partial, path, error);
  fs::remove(partial, error);
  evict_oldest(*cache);
}

}  // namespace cltally::detail::disk_cache
