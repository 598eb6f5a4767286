#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>
#include <utility>

#include "io/errors.hpp"

namespace cltally::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished_file{nullptr};

void remove_unfinished_file_and_stop(int signal_number) {
  if (const char* path = unfinished_file.load()) unlink(path);
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void remove_if_interrupted(const std::string& path) {
  unfinished_file = path.c_str();
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal_number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action = {};
    action.sa_handler = remove_unfinished_file_and_stop;
    sigaction(signal_number, &action, nullptr);
  }
}

std::string path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

/// A file with no name leaves nothing behind, however the process ends. Not every file system has them.
int open_nameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0 || access(path_of(descriptor).c_str(), F_OK) == 0) return descriptor;
  close(descriptor);
#endif
  return -1;
}

/// Renaming onto a symbolic link would replace the link and not its file.
fs::path behind_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

void OutputFile::require_writable(const std::string& path) {
  if (path == "-") return;
  const std::string name = printable(path);
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) throw RunError("cannot write " + name + ": it is a folder");
    if (access(path.c_str(), W_OK) != 0) fail_with_errno("write", name);
    if (!S_ISREG(status.st_mode)) return;
  } else if (errno != ENOENT) {
    fail_with_errno("write", name);
  }
  const fs::path folder = folder_of(behind_links(path));
  if (access(folder.c_str(), W_OK | X_OK) != 0) fail_with_errno("write", name);
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : printable(path)) {
  require_writable(path);
  struct stat status {};
  const bool exists = path != "-" && stat(path.c_str(), &status) == 0;
  if (path == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(status.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = behind_links(path).string();
    std::signal(SIGXFSZ, SIG_IGN);  // A size limit then fails the write, as a full disk does.
    descriptor_ = open_nameless(folder_of(target_));
    if (descriptor_ < 0) {
      name_temporary([&](const char* name) {
        descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        return descriptor_ >= 0;
      });
    }
    fchmod(descriptor_, exists ? status.st_mode & 0777 : mode_of_new_files());
  }
  if (descriptor_ < 0) fail_with_errno("write", name_);
}

void OutputFile::name_temporary(const std::function<bool(const char*)>& create) {
  const std::string name =
      (folder_of(target_) / fmt::format(".cltally-{:08x}", std::random_device{}())).string();
  if (!create(name.c_str())) fail_with_errno("write", name_);
  temporary_ = name;
  remove_if_interrupted(temporary_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  unfinished_file = nullptr;
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno("write", name_);
    bytes.remove_prefix(count);
  }
}

void OutputFile::commit() {
  // Without the fsync, a power cut could leave the new name on a file whose content never arrived.
  if (!target_.empty() && fsync(descriptor_) != 0) fail_with_errno("write", name_);
  if (!target_.empty() && temporary_.empty()) {
    name_temporary([&](const char* name) {
      return linkat(AT_FDCWD, path_of(descriptor_).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail_with_errno("write", name_);
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno("write", name_);
  unfinished_file = nullptr;
  temporary_.clear();
}

}  // namespace cltally::cli
