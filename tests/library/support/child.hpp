// Some promises concern a whole process. To test them, the test program starts itself again.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace cltally::test {

constexpr std::string_view child_flag = "--child";

/// What a child does: prints "total 6, compiled N" for one small sum, or the DeviceError that stopped it.
int child_main();
void remember_program(const char* path);

class Child {
 public:
  /// Starts a child with these arguments to env(1).
  explicit Child(const std::string& environment);
  /// Waits for the end. A status other than 0 is appended to what the child printed.
  [[nodiscard]] std::string output();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string shell_quoted(const std::string& text);

}  // namespace cltally::test
