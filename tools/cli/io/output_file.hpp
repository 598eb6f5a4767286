#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace cltally::cli {

/// Standard output, or a file that takes the place of the old one only once it is complete.
/// Every failure throws RunError. Use one at a time.
class OutputFile {
 public:
  /// "-" is standard output.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Discards a file that was not committed.
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

  /// Finds a missing folder or a write-protected file before any work is spent.
  static void require_writable(const std::string& path);

 private:
  /// `create` makes a new file of the name that it is given, or sets errno.
  void name_temporary(const std::function<bool(const std::filesystem::path&)>& create);

  std::string name_;
  /// Empty when writing straight to a pipe or device.
  std::filesystem::path target_;
  /// Empty while the new file has no name.
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace cltally::cli
