// A driver's waits cannot be interrupted, so these come before them. They do nothing without an interrupt
// check.
#pragma once

#include "backend/backend.hpp"

namespace cltally::detail {

bool has_interrupt_check();
void check_interrupt();

/// Lets this thread's next watch sleep from its start. Staying awake, or polling, crowds a CPU device's
/// workers onto the other cores.
void note_work_for_all_cores();

/// Returns once the command has ended. The wait that follows reports any failure.
void watch(const Signal& signal);

/// The same for all that a stream holds.
void watch(Stream& stream);

}  // namespace cltally::detail
