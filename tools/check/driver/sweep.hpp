#pragma once

#include "check/driver/simulation.hpp"

namespace cltally::check {

/// Reruns the program on other devices, and adds to `first` what they show that it did not.
void sweep(const Simulator& simulator, Run& first);

}  // namespace cltally::check
