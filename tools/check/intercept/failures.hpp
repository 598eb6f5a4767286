#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/intercept/host_state.hpp"

namespace cltally::check {

/// The OpenCL call in progress. Hooks add what they know, and `conclude` turns a failure into a finding.
struct Call {
  std::string_view name;
  const void* object = nullptr;  ///< With `name` and `detail`, identifies a retry of the same call.
  std::uint64_t detail = 0;
  std::vector<std::shared_ptr<Buffer>> buffers;  ///< Those that it might have written.

  cl_command_queue queue = nullptr;
  Command command;                       ///< What it enqueues.
  std::shared_ptr<QueuedLaunch> launch;  ///< For the engine, if that is a kernel.
  bool has_run = false;

  std::string driver_message;
  Finding finding;           ///< Fields left empty get a general wording.
  std::string explained_by;  ///< The finding from which this failure merely follows.
  bool is_harmless = false;  ///< A failure that tells the program something, or that a hook has dealt with.
};

/// This thread's innermost call; null outside any.
Call*& current_call();

/// Returns the key of the finding if the call failed, else nothing.
std::string conclude(Call& call, cl_int status);

}  // namespace cltally::check
