#include "io/output_file.hpp"

#include <fmt/format.h>

#include <random>
#include <utility>

#include "io/errors.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

void OutputFile::require_writable(const std::string& path) {
  if (path == "-") return;
  const std::string name = printable(path);
  std::error_code error;
  const fs::path place = system::as_path(path);
  const fs::file_status status = fs::status(place, error);
  if (fs::is_directory(status)) throw RunError("cannot write " + name + ": it is a folder");
  if (fs::exists(status)) {
    if (!system::may_write(place)) fail_with_errno("write", name);
    if (!fs::is_regular_file(status)) return;
  } else if (error && error != std::errc::no_such_file_or_directory) {
    fail_with(error, "write", name);
  }
  if (!system::may_write(folder_of(system::behind_links(place)))) fail_with_errno("write", name);
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : printable(path)) {
  require_writable(path);
  std::error_code ignored;
  if (path == "-") {
    file_ = stdout;
  } else if (fs::is_other(system::as_path(path), ignored)) {
    file_ = std::fopen(path.c_str(), "wb");
  } else {
    target_ = system::behind_links(system::as_path(path));
    file_ = system::create_nameless(folder_of(target_), target_);
    if (file_ == nullptr) {
      name_temporary([&](const fs::path& name) {
        file_ = system::create(name, target_);
        return file_ != nullptr;
      });
    }
  }
  if (file_ == nullptr) fail_with_errno("write", name_);
}

void OutputFile::name_temporary(const std::function<bool(const fs::path&)>& create) {
  const fs::path name = folder_of(target_) / fmt::format(".cltally-{:08x}", std::random_device{}());
  if (!create(name)) fail_with_errno("write", name_);
  temporary_ = name;
  system::remove_if_interrupted(temporary_.c_str());
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
  system::remove_if_interrupted(nullptr);
}

void OutputFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size() || std::fflush(file_) != 0)
    fail_with_errno("write", name_);
}

void OutputFile::commit() {
  if (file_ == stdout) return;
  // Otherwise a power cut could leave the new name on a file whose content never arrived.
  if (!target_.empty() && !system::flush_to_disk(file_)) fail_with_errno("write", name_);
  if (!target_.empty() && temporary_.empty())
    name_temporary([&](const fs::path& name) { return system::give_name(file_, name); });
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_with_errno("write", name_);
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) fail_with(error, "write", name_);
  system::remove_if_interrupted(nullptr);
  temporary_.clear();
}

}  // namespace cltally::cli
