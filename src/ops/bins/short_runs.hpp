// A GPU's short cut for a sorted index whose bins have few terms each. See gpu/short_runs.cl.
#pragma once

#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

/// For a job of one column. Returns its `is_done`, which is null if the attempt is not worth its launches.
Buffer try_short_runs(Call& call, const ScatterAdd& job);

}  // namespace cltally::detail
