// The tuning of sorts.
#pragma once

#include "tuning/tuning.hpp"

namespace cltally::detail {

KernelTuning sort_tuning(const Tuning& tuning, Path path, bool with_values);

}  // namespace cltally::detail
