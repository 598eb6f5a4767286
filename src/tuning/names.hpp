// The names by which CLTALLY_TUNING and stored tunings know a Tuning's numbers.
#pragma once

#include <map>
#include <string_view>

#include "tuning/tuning.hpp"

namespace cltally::detail {

const std::map<std::string_view, KernelTuning Tuning::*>& kernel_fields();

/// For a name such as "block" or "scan.rows". Null if there is none.
std::uint64_t* find_number(Tuning& tuning, std::string_view name);

}  // namespace cltally::detail
