#pragma once

#include "check/driver/runner.hpp"

namespace cltally::check {

/// Reruns the program on other devices, and adds to `first` what they show that it did not.
void sweep(const Runner& runner, Run& first);

}  // namespace cltally::check
