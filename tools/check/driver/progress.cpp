#include "check/driver/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <utility>

namespace cltally::check {
namespace {

constexpr double quiet_seconds = 2;
constexpr double slow_launch_seconds = 3;
constexpr double seconds_between_log_lines = 10;
constexpr const char* erase_line = "\033[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(const RunFolder& folder, std::string label)
    : folder_(folder),
      label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_update_seconds_(quiet_seconds) {}

Progress::~Progress() {
  if (drawn_) std::cerr << erase_line;
}

void Progress::update(double elapsed_seconds) {
  for (const ProcessState& process : folder_.processes()) {
    if (process.living_pid == 0 || process.kernel.empty()) continue;
    if (std::exchange(watched_launch_, process.launches_begun) != process.launches_begun)
      watched_since_seconds_ = elapsed_seconds;
    if (elapsed_seconds - watched_since_seconds_ > slow_launch_seconds) slow_kernel_ = process.kernel;
    if (elapsed_seconds < next_update_seconds_) return;
    std::string line = fmt::format("{}: {:.0f} s, launch {}, kernel {}", label_, elapsed_seconds,
                                   process.launches_begun, process.kernel);
    // A real device does not tell how far it is.
    if (process.groups > 0)
      line += fmt::format(", {} of {} done", process.groups_done, counted(process.groups, "work-group"));
    if (on_terminal_) {
      // The cursor goes back to the margin, so that the program's own output overwrites the line.
      std::cerr << erase_line + line.substr(0, terminal_width() - 1) + '\r';
      drawn_ = true;
    } else {
      std::cerr << line + '\n';
      next_update_seconds_ = elapsed_seconds + seconds_between_log_lines;
    }
    return;
  }
  if (std::exchange(drawn_, false)) std::cerr << erase_line;
}

}  // namespace cltally::check
