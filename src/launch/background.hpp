// Threads that compile programs while their callers go on.
#pragma once

#include <functional>

namespace cltally::detail {

/// The calling thread does not end before `work` has, and so neither does the process, whose compiler would
/// be torn down under it. `work` must not throw.
void run_in_background(std::function<void()> work);

/// Waits for all such work.
void finish_background() noexcept;

}  // namespace cltally::detail
