#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "check/intercept/buffer.hpp"
#include "check/intercept/stack.hpp"

namespace cltally::check {

struct Argument {
  std::string value;     ///< The bytes that were set; empty for local memory.
  std::size_t size = 0;  ///< As given to clSetKernelArg.
  View view;             ///< Of a buffer or an image.
  bool is_shared_pointer = false;
};

/// A launch that has passed the layer's checks, for the engine to run.
struct QueuedLaunch {
  std::string kernel;
  LaunchShape shape;
  std::vector<Argument> arguments;
  Caller caller;          ///< Empty if the launch may run after its call has returned.
  bool is_chosen = true;  ///< False if the user has chosen other launches to check.

  /// What the engine saw it touch.
  struct Touch {
    std::shared_ptr<Buffer> buffer;
    Mode mode;
    Spans bytes;
  };
  std::vector<Touch> touches;

  /// For a launch that runs without checks.
  void assume_everything_written() const;
};

/// What the layer and the engine tell each other.
struct HostState {
  std::shared_ptr<Buffer> newest_buffer;  ///< Set by an engine that sees allocations first.
  std::set<std::string> lost_kernels;     ///< Findings after which launches vanish inside the ICD loader.
  std::string failed_allocation;          ///< The finding that explains a null buffer.

  /// True if the buffer may lack data merely because of something that is already reported.
  bool excuses(const Buffer& buffer) const;
  /// True if a null buffer comes from a failed allocation, which is then known to have been ignored.
  bool explains_null_buffer() const;
};

HostState& host_state();

}  // namespace cltally::check
