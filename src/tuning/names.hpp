// The names by which CLTALLY_TUNING and stored tunings know a Tuning's numbers.
#pragma once

#include <string_view>
#include <vector>

#include "tuning/tuning.hpp"

namespace cltally::detail {

std::vector<KernelTuning*> kernels_of(Tuning& tuning);

/// For a name such as "block" or "scan.rows". Null if there is none.
std::uint64_t* find_number(Tuning& tuning, std::string_view name);

}  // namespace cltally::detail
