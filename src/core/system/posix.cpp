#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "core/system/files.hpp"

namespace cltally::detail {
namespace {

namespace fs = std::filesystem;

File adopt(int descriptor, const char* mode) {
  if (descriptor < 0) return nullptr;
  File file(fdopen(descriptor, mode));
  if (!file) close(descriptor);
  return file;
}

}  // namespace

std::optional<fs::path> path_in_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::optional<fs::path>(value) : std::nullopt;
}

bool is_private_folder(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & S_IWOTH) == 0;
}

bool is_writable_folder(const fs::path& path) {
  return faccessat(AT_FDCWD, path.c_str(), W_OK | X_OK, AT_EACCESS) == 0;
}

File open_private(const fs::path& path) {
  // A pipe must not hold it up.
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

}  // namespace cltally::detail
#endif
