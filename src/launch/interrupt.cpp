#include "launch/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

#include "cltally/interrupt.hpp"
#include "launch/queue_state.hpp"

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

/// Up to here, a second copy costs less than a second round trip to the device.
constexpr std::uint64_t most_staged_bytes = 1U << 16U;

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

cl_int read_buffer(const QueueState& queue, cl_mem buffer, std::uint64_t first, std::uint64_t bytes,
                   void* destination, cl_event after) {
  const auto read = [&](void* to, cl_event* done) {
    return clEnqueueReadBuffer(queue.handle.get(), buffer, done == nullptr ? CL_TRUE : CL_FALSE, first, bytes,
                               to, after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr, done);
  };
  if (!has_interrupt_check() || bytes > most_staged_bytes) {
    // On a queue that keeps its order, the read also waits for whatever was enqueued since.
    if (queue.in_order) watch(queue.handle.get());
    watch(after);
    return read(destination, nullptr);
  }
  auto staged = std::make_unique<std::vector<std::byte>>(bytes);
  cl_event done = nullptr;
  if (const cl_int status = read(staged->data(), &done); status != CL_SUCCESS) return status;
  const EventHandle owner(done);
  try {
    watch(done);
  } catch (...) {
    // The read cannot be called off, so these few bytes stay allocated.
    static_cast<void>(staged.release());
    throw;
  }
  const cl_int status = clWaitForEvents(1, &done);
  if (status == CL_SUCCESS) std::memcpy(destination, staged->data(), bytes);
  return status;
}

}  // namespace detail

void set_interrupt_check(void (*check)()) noexcept { detail::interrupt_check = check; }

}  // namespace cltally
