#include "io/progress.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "system/system.hpp"

namespace cltally::cli {
namespace {

constexpr std::chrono::milliseconds first_delay{500};
constexpr std::chrono::milliseconds redraw_interval{100};
constexpr const char* clear_line = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string file, std::uint64_t total_bytes)
    : file_(std::move(file)),
      total_bytes_(total_bytes),
      next_draw_(std::chrono::steady_clock::now() + first_delay),
      on_terminal_(system::is_terminal(stderr)) {}

Progress::~Progress() {
  if (drawn_) std::fputs(clear_line, stderr);
}

void Progress::update(std::uint64_t bytes_done) {
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + redraw_interval;
  drawn_ = true;

  constexpr std::uint64_t megabyte = 1'000'000;
  const std::string amount = total_bytes_ == 0 ? fmt::format("{} MB", bytes_done / megabyte)
                                               : fmt::format("{}% of {} MB", 100 * bytes_done / total_bytes_,
                                                             total_bytes_ / megabyte);
  // Without its folder, since a line that wraps cannot be redrawn.
  const std::string name = system::as_path(file_).filename().string();
  std::fputs(fmt::format("{}Reading {}: {}", clear_line, name, amount).c_str(), stderr);
}

}  // namespace cltally::cli
