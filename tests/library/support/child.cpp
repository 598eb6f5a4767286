#include "support/child.hpp"

#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "cltally/cltally.hpp"

namespace cltally::test {
namespace {

const char* program = nullptr;
std::string driver_list;

}  // namespace

int child_main() {
  try {
    const Queue queue;
    const std::int64_t total = sum(queue, to_device(queue, std::vector<std::int32_t>{1, 2, 3})).get();
    std::cout << "total " << total << ", compiled " << queue.usage().programs_compiled;
  } catch (const DeviceError& error) {
    std::cout << "DeviceError: " << error.what();
  }
  return 0;
}

void remember_program(const char* path) {
  program = path;
  // Khronos's loader cuts this variable short, in place, as it reads it.
  const char* files = std::getenv("OCL_ICD_FILENAMES");
  if (files != nullptr) driver_list = shell_quoted(std::string("OCL_ICD_FILENAMES=") + files) + " ";
}

Child::Child(const std::string& environment) : pipe_(nullptr, pclose) {
  const std::string command = "env " + (environment.starts_with("-") ? "" : driver_list) + environment + " " +
                              shell_quoted(program) + " " + std::string(child_flag);
  pipe_.reset(popen(command.c_str(), "r"));
  if (!pipe_) throw std::runtime_error("cannot run " + command);
}

std::string Child::output() {
  std::string text;
  for (int next = 0; (next = std::fgetc(pipe_.get())) != EOF;) text += static_cast<char>(next);
  const int status = pclose(pipe_.release());
  return status == 0 ? text : text + " [wait status " + std::to_string(status) + "]";
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cltally-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string shell_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char each : text) quoted += each == '\'' ? std::string("'\\''") : std::string(1, each);
  return quoted + "'";
}

}  // namespace cltally::test
