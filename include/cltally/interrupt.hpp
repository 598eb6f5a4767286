// Ending a wait early, as Ctrl-C does in Python.
#pragma once

namespace cltally {

/// Has every thread call `check` often while it waits for the device or streams host data. If `check` throws,
/// the call ends with that exception; work that is already enqueued still runs, and a call that has lent the
/// device your memory first waits for it. Waits poll while there is a check. Null removes it.
void set_interrupt_check(void (*check)()) noexcept;

}  // namespace cltally
