// OpenCL's waits cannot be interrupted, so these come before them. They do nothing without an interrupt
// check.
#pragma once

#include "cltally/event.hpp"

namespace cltally::detail {

bool has_interrupt_check();
void check_interrupt();

/// Returns once the event has ended, or cannot be watched. The wait that follows reports any failure.
void watch(cl_event event);

/// The same for all that a queue holds.
void watch(cl_command_queue queue);

}  // namespace cltally::detail
