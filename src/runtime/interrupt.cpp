#include "runtime/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "cltally/interrupt.hpp"
#include "runtime/handle.hpp"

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

bool is_pending(cl_event event) {
  cl_int status = CL_COMPLETE;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status > CL_COMPLETE;
}

}  // namespace

bool has_interrupt_check() { return interrupt_check.load() != nullptr; }

void check_interrupt() {
  if (const auto check = interrupt_check.load()) check();
}

void watch(cl_event event) {
  if (!has_interrupt_check() || event == nullptr || !is_pending(event)) return;
  cl_command_queue queue = nullptr;
  clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), static_cast<void*>(&queue),
                 nullptr);
  if (queue != nullptr && clFlush(queue) != CL_SUCCESS) return;
  const Clock::time_point start = Clock::now();
  while (is_pending(event)) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < time_awake) {
      std::this_thread::yield();
    } else {
      check_interrupt();
      std::this_thread::sleep_for(std::min(waited / sleeps_per_wait, longest_sleep));
    }
  }
}

void watch(cl_command_queue queue) {
  cl_event marker = nullptr;
  if (!has_interrupt_check()) return;
  if (clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker) != CL_SUCCESS) return;
  watch(EventHandle(marker).get());
}

}  // namespace detail

void set_interrupt_check(void (*check)()) noexcept { detail::interrupt_check = check; }

}  // namespace cltally
