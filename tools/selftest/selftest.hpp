#pragma once

#include <string>

#include "cltally/queue.hpp"

namespace cltally::cli::selftest {

struct Options {
  /// Without a path, every one that the device can run, except `cpu` on a GPU.
  QueueOptions queue;
  /// Leaves out the long inputs.
  bool quick = false;
  /// Only the checks whose names contain this.
  std::string only;
};

/// Prints the report as it goes, and returns whether every result was right.
bool run(const Options& options);

}  // namespace cltally::cli::selftest
