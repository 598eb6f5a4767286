#pragma once

#include "tuning/tuning.hpp"

namespace cltally::detail {

/// A sort's tiles are a select's, both being bound by local memory. The rest is its own.
KernelTuning sort_tuning(const Tuning& tuning, Path path, bool with_values);

}  // namespace cltally::detail
