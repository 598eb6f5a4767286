#include "launch/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "cltally/interrupt.hpp"
#include "launch/memory.hpp"

namespace cltally {
namespace detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A sleep lasts some 60 us longer than was asked, which a shorter wait would notice.
constexpr Clock::duration time_awake = 2ms;
constexpr Clock::duration longest_sleep = 20ms;
/// A sleep is this many times shorter than the wait so far.
constexpr int sleeps_per_wait = 128;

std::atomic<void (*)()> interrupt_check = nullptr;

/// Longer work on all of a CPU's cores repays the time that it takes to wake up.
constexpr Clock::duration least_work_asleep = 300us;
thread_local std::optional<Clock::time_point> cores_taken_at;
/// How long they were last taken for, which is the best guess at the next time.
thread_local Clock::duration cores_taken_for{};

bool is_pending(const Signal& signal) { return state_of(signal) == Signal::State::running; }

}  // namespace

bool has_interrupt_check() { return interrupt_check.load() != nullptr; }

void check_interrupt() {
  if (const auto check = interrupt_check.load()) check();
}

void note_work_for_all_cores() {
  if (!cores_taken_at) cores_taken_at = Clock::now();
}

void watch(const Signal& signal) {
  const auto taken_at = std::exchange(cores_taken_at, std::nullopt);
  if (!has_interrupt_check() || !is_pending(signal)) return;
  signal.flush();
  const Clock::time_point start = Clock::now();
  if (taken_at && cores_taken_for > least_work_asleep) signal.sleep_until_end(longest_sleep);
  while (is_pending(signal)) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < time_awake) {
      std::this_thread::yield();
    } else {
      check_interrupt();
      std::this_thread::sleep_for(std::min(waited / sleeps_per_wait, longest_sleep));
    }
  }
  if (taken_at) cores_taken_for = Clock::now() - *taken_at;
}

void watch(Stream& stream) {
  if (has_interrupt_check()) watch(*stream.mark({}));
}

}  // namespace detail

void set_interrupt_check(void (*check)()) noexcept { detail::interrupt_check = check; }

}  // namespace cltally
