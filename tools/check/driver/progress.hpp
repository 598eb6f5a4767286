#pragma once

#include <string>

#include "check/driver/run_folder.hpp"

namespace cltally::check {

/// Tells on standard error how far a long run has come: in one line that is redrawn on a terminal,
/// and in a line every few seconds elsewhere.
class Progress {
 public:
  Progress(const RunFolder& folder, std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(double elapsed_seconds);
  /// The kernel of a launch that took several seconds; empty if none did.
  const std::string& slow_kernel() const { return slow_kernel_; }

 private:
  const RunFolder& folder_;
  std::string label_;
  bool on_terminal_;
  bool drawn_ = false;
  double next_update_seconds_;
  std::uint64_t watched_launch_ = 0;
  double watched_since_seconds_ = 0;
  std::string slow_kernel_;
};

}  // namespace cltally::check
