// OpenCL's waits cannot be interrupted, so these poll first. They add nothing without an interrupt
// check.
#pragma once

#include <cstdint>

#include "cltally/event.hpp"

namespace cltally::detail {

class QueueState;

bool has_interrupt_check();
void check_interrupt();

/// Returns once the event has ended, or cannot be watched. The wait that follows reports any failure.
void watch(cl_event event);

/// The same for all that a queue holds.
void watch(cl_command_queue queue);

/// A blocking clEnqueueReadBuffer that follows `after`, which may be null. If it is interrupted, nothing
/// writes to `destination` later.
cl_int read_buffer(const QueueState& queue, cl_mem buffer, std::uint64_t first, std::uint64_t bytes,
                   void* destination, cl_event after);

}  // namespace cltally::detail
