#include "core/private_file.hpp"

#include <cstdio>
#include <memory>
#include <random>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace cltally::detail {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

#ifdef _WIN32
// A user's profile is private already.
bool is_private_folder(const fs::path& /*path*/) { return true; }
bool is_writable_folder(const fs::path& /*path*/) { return true; }
File open_private(const fs::path& path) { return File(_wfopen(path.c_str(), L"rb")); }
File create_private(const fs::path& path, std::uint64_t /*bytes*/) {
  return File(_wfopen(path.c_str(), L"wbx"));
}
#else
bool is_private_folder(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & S_IWOTH) == 0;
}

bool is_writable_folder(const fs::path& path) {
  return faccessat(AT_FDCWD, path.c_str(), W_OK | X_OK, AT_EACCESS) == 0;
}

File adopt(int descriptor, const char* mode) {
  if (descriptor < 0) return nullptr;
  File file(fdopen(descriptor, mode));
  if (!file) close(descriptor);
  return file;
}

/// It judges the file that was opened, since a name may change hands. A pipe must not hold it up.
File open_private(const fs::path& path) {
  File file = adopt(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), "rb");
  struct stat status {};
  const bool is_private = file && fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode) &&
                          status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_private ? std::move(file) : nullptr;
}

File create_private(const fs::path& path, std::uint64_t bytes) {
  // Writing past this limit would kill the process.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) return nullptr;
  return adopt(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR), "wb");
}
#endif

}  // namespace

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
