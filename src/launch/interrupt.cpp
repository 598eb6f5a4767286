#include "launch/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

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

bool is_pending(const Signal& signal) { return state_of(signal) == Signal::State::running; }

}  // namespace

bool has_interrupt_check() { return interrupt_check.load() != nullptr; }

void check_interrupt() {
  if (const auto check = interrupt_check.load()) check();
}

void watch(const Signal& signal) {
  if (!has_interrupt_check() || !is_pending(signal)) return;
  signal.flush();
  const Clock::time_point start = Clock::now();
  while (is_pending(signal)) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < time_awake) {
      std::this_thread::yield();
    } else {
      check_interrupt();
      std::this_thread::sleep_for(std::min(waited / sleeps_per_wait, longest_sleep));
    }
  }
}

void watch(Stream& stream) {
  if (has_interrupt_check()) watch(*stream.mark({}));
}

}  // namespace detail

void set_interrupt_check(void (*check)()) noexcept { detail::interrupt_check = check; }

}  // namespace cltally
