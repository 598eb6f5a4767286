#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "check/check.hpp"
#include "check/driver/process.hpp"
#include "check/report/finding.hpp"

namespace cltally::check {

struct Device {
  unsigned compute_units;
  unsigned group_limit;
  unsigned local_kibibytes;

  std::string description() const;
};

inline constexpr Device default_device{.compute_units = 16, .group_limit = 1024, .local_kibibytes = 48};

/// One run of the user's program, over all of its processes.
struct Run {
  std::vector<Finding> findings;
  std::map<std::string, Readback> readbacks;
  std::vector<std::string> obstacles;
  std::vector<std::string> notes;
  std::uint64_t launches = 0;
  std::uint64_t launches_checked = 0;
  bool used_opencl = false;
  Ending ending;
};

class Runner {
 public:
  /// Throws, saying what to install, if the engine is missing.
  explicit Runner(Options options);

  bool is_native() const { return is_native_; }
  /// `device` counts only for the simulator.
  Run run(const Device& device, Output output) const;

 private:
  Environment environment_for(const Device& device, const std::filesystem::path& folder) const;

  void add_simulator(Environment& environment, const Device& device,
                     const std::filesystem::path& folder) const;

  Options options_;
  std::string launch_ranges_;
  std::filesystem::path simulator_plugin_;  ///< Each is empty if it is missing.
  std::filesystem::path native_plugin_;
  bool is_native_;
};

}  // namespace cltally::check
