#ifndef _WIN32
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>

#include "system/system.hpp"

namespace cltally::cli::system {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished_file{nullptr};

void remove_unfinished_file_and_stop(int signal_number) {
  if (const char* path = unfinished_file.load()) unlink(path);
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

std::string path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

mode_t mode_like(const fs::path& model) {
  struct stat status {};
  if (stat(model.c_str(), &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

std::FILE* open_like(const fs::path& path, int flags, const fs::path& model) {
  std::signal(SIGXFSZ, SIG_IGN);  // A size limit then fails the write, as a full disk does.
  const int descriptor = open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0) return nullptr;
  fchmod(descriptor, mode_like(model));
  return fdopen(descriptor, "wb");
}

}  // namespace

void prepare_standard_streams() {}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::optional<std::size_t> terminal_columns() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

bool terminal_shows_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* setting = std::getenv(name);
    if (setting == nullptr || *setting == '\0') continue;
    const std::string_view locale = setting;
    return locale.find("UTF") != std::string_view::npos || locale.find("utf") != std::string_view::npos;
  }
  return false;
}

bool is_standard_input(const fs::path& path) {
  struct stat input {};
  struct stat named {};
  return fstat(STDIN_FILENO, &input) == 0 && stat(path.c_str(), &named) == 0 &&
         input.st_dev == named.st_dev && input.st_ino == named.st_ino;
}

std::uint64_t memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

std::optional<Mapping> map(std::FILE* file) {
  const int descriptor = fileno(file);
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || lseek(descriptor, 0, SEEK_CUR) != 0)
    return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return std::nullopt;
  return Mapping{std::shared_ptr<void>(start, [size](void* mapping) { munmap(mapping, size); }), size};
}

std::int64_t read_at(std::FILE* file, std::uint64_t offset, std::span<char> destination) {
  return pread(fileno(file), destination.data(), destination.size(), static_cast<off_t>(offset));
}

fs::path behind_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

bool may_write(const fs::path& path) {
  std::error_code ignored;
  return access(path.c_str(), fs::is_directory(path, ignored) ? W_OK | X_OK : W_OK) == 0;
}

std::FILE* create(const fs::path& path, const fs::path& model) {
  return open_like(path, O_CREAT | O_EXCL, model);
}

std::FILE* create_nameless([[maybe_unused]] const fs::path& folder, [[maybe_unused]] const fs::path& model) {
#ifdef O_TMPFILE
  std::FILE* file = open_like(folder, O_TMPFILE, model);
  if (file == nullptr || access(path_of(fileno(file)).c_str(), F_OK) == 0) return file;
  std::fclose(file);
#endif
  return nullptr;
}

bool give_name(std::FILE* nameless, const fs::path& path) {
  return linkat(AT_FDCWD, path_of(fileno(nameless)).c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

void remove_if_interrupted(const char* path) {
  unfinished_file = path;
  if (path == nullptr) return;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal_number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action = {};
    action.sa_handler = remove_unfinished_file_and_stop;
    sigaction(signal_number, &action, nullptr);
  }
}

}  // namespace cltally::cli::system
#endif
