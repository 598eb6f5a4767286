#pragma once

#include <string>
#include <vector>

namespace cltally::check {

struct Options {
  std::vector<std::string> command;   ///< The program and its arguments.
  std::string json_path;              ///< Empty for no JSON report.
  std::string suppressions_path;      ///< Empty for no suppressions.
  double timeout_seconds = 0;         ///< Zero for no limit.
  std::vector<std::string> kernels;   ///< Patterns; empty for all.
  std::vector<std::string> launches;  ///< Each "3", "3-5" or "3-"; empty for all.
  bool sweep = false;
  bool native = false;  ///< On the program's own device, even where there is a simulator.
  bool strict = false;  ///< Warnings fail too.
};

/// Runs the program under check and reports on standard error.
/// Returns 0 for no errors, 1 for errors found, and 2 when the program could not be checked.
int run(const Options& options);

}  // namespace cltally::check
