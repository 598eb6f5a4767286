#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace cltally::cli {

/// A status line on standard error. It appears only on a terminal, and only once a read has proved slow.
class Progress {
 public:
  /// A total of 0 means that it is unknown.
  Progress(std::string file, std::uint64_t total_bytes);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(std::uint64_t bytes_done);

 private:
  std::string file_;
  std::uint64_t total_bytes_;
  std::chrono::steady_clock::time_point next_draw_;
  bool on_terminal_;
  bool drawn_ = false;
};

}  // namespace cltally::cli
