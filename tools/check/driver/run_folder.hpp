#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

/// What one of the user's processes is doing, or was doing when it ended.
struct ProcessState {
  pid_t living_pid = 0;  ///< Zero once the process has ended.
  std::uint64_t launches_queued = 0;
  std::uint64_t launches_begun = 0;
  std::uint64_t launches_checked = 0;
  std::uint64_t groups_done = 0;
  std::uint64_t groups = 0;
  std::string kernel;
  std::string call;
};

/// The driver's end of the channel: a private temporary folder for one run.
class RunFolder {
 public:
  RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }
  std::vector<ProcessState> processes() const;
  /// Each finding that has a gauge gets its count from that.
  std::vector<Observations> observations() const;

 private:
  std::vector<std::filesystem::path> files(const char* suffix) const;

  std::filesystem::path path_;
};

}  // namespace cltally::check
