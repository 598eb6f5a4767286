#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace cltally::check {

enum class Output { shown, hidden };

struct Ending {
  enum class How { exited, signalled, timed_out, interrupted };
  How how = How::exited;
  int code = 0;  ///< The exit status or the signal.

  bool succeeded() const { return how == How::exited && code == 0; }
  bool was_stopped() const { return how == How::timed_out || how == How::interrupted; }
};

using Environment = std::map<std::string, std::string>;

Environment current_environment();

/// Runs `command` without a shell, calling `on_tick` with the seconds elapsed a few times a second.
/// Throws if it cannot be started. A timeout of zero means none.
Ending run_process(const std::vector<std::string>& command, const Environment& environment, Output output,
                   double timeout_seconds, const std::function<void(double)>& on_tick);

/// What a helper program prints; empty if it cannot be run.
std::string output_of(std::vector<std::string> command);

}  // namespace cltally::check
