// An entry is a checksum, the whole key and the binary, so neither damage nor a collision of names can
// hand the driver a wrong binary. Binaries are code, so only the user's private files are loaded.
#include "launch/disk_cache.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/private_file.hpp"
#include "core/support.hpp"

namespace cltally::detail::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_total_bytes = 256U << 20U;
constexpr std::size_t digest_length = 16;

/// In hexadecimal.
std::string digest(std::string_view bytes) {
  std::uint64_t hash = fingerprint(bytes);
  std::string text;
  for (; text.size() < digest_length; hash >>= 4U) text += "0123456789abcdef"[hash & 15U];
  return text;
}

std::optional<fs::path> folder() {
  const fs::path path = user_folder("CLTALLY_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA", ".cache");
  return !path.empty() && make_private_folder(path) ? std::optional(path) : std::nullopt;
}

/// The number is the version of the entries' format.
std::string heading_of(const std::string& key) {
  return " cltally program 1\n" + std::to_string(key.size()) + '\n' + key;
}

fs::path entry_path(const fs::path& cache, const std::string& heading) {
  return cache / (digest(heading) + ".bin");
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

bool writable() {
  const auto cache = folder();
  return cache && may_create_files_in(*cache);
}

std::optional<std::string> load(const std::string& key) {
  const auto cache = folder();
  if (!cache) return std::nullopt;
  const std::string heading = heading_of(key);
  const fs::path path = entry_path(*cache, heading);
  const std::optional<std::string> entry = read_private_file(path, max_total_bytes);
  if (!entry || entry->size() <= digest_length + heading.size()) return std::nullopt;
  const std::string_view body = std::string_view(*entry).substr(digest_length);
  if (!body.starts_with(heading) || !entry->starts_with(digest(body))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return std::string(body.substr(heading.size()));
}

void store(const std::string& key, const std::string& binary) {
  const auto cache = folder();
  const std::string heading = heading_of(key);
  if (!cache || binary.empty() || digest_length + heading.size() + binary.size() > max_total_bytes) return;
  const std::string body = heading + binary;
  write_private_file(entry_path(*cache, heading), digest(body) + body);
  evict_oldest(*cache);
}

}  // namespace cltally::detail::disk_cache
