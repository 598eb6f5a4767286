// The tuning of the operations that rearrange their input.
#pragma once

#include <cstdint>

#include "tuning/tuning.hpp"

namespace cltally::detail {

enum class Rearranging : std::uint8_t { partition, run_lengths, expand };

KernelTuning tuning_of(Rearranging operation, const Tuning& tuning, Path path);

}  // namespace cltally::detail
