#pragma once

#include <functional>
#include <list>
#include <set>
#include <string>
#include <vector>

#include "check/plugin/checks/buffer.hpp"

namespace cltally::check {

/// What the API hooks and the checks tell each other.
struct HostState {
  struct QueuedLaunch {
    std::string kernel;
    std::vector<View> arguments;
  };
  std::list<QueuedLaunch> queued_launches;
  std::shared_ptr<Buffer> newest_buffer;

  /// A host read is told from the first half of a copy only by what follows; this ends the wait.
  std::function<void()> settle_host_read;

  std::set<std::string> lost_kernels;  ///< Findings after which launches vanish inside the ICD loader.
  std::string failed_allocation;       ///< The finding that explains a null buffer.

  /// True if the buffer may lack data merely because of something that is already reported.
  bool excuses(const Buffer& buffer) const;
  /// True if a null buffer comes from a failed allocation, which is then known to have been ignored.
  bool explains_null_buffer() const;
  void settle();
};

HostState& host_state();

}  // namespace cltally::check
