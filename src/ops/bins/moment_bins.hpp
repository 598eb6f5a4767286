// The moments of each bin's terms. Few bins are kept by each group, as moments/add.cl describes. With many,
// the terms are sorted by bin, and the bins become segments of a fold.
#pragma once

#include "ops/bins/scatter_add.hpp"
#include "ops/fold/fold.hpp"

namespace cltally::detail {

/// `fold` says which moments and how they are delivered. Its terms and cuts are taken from `job`, whose
/// result has an element for each cell but is not written.
void scatter_moments(Call& call, const ScatterAdd& job, Fold fold, const FoldOutputs& outputs);

/// Unrounded moments, with a word for each cell in each plane. See kernels/accumulators/moment_results.cl.
struct MomentPlanes {
  /// Null stands for zeros.
  Buffer sums;
  Buffer squares;
  LimbSpan limbs;
  std::uint64_t cells;
};

/// Delivers the planes as `fold` says, whose terms matter only for their type. With `clears`, it leaves
/// zeros.
void deliver_planes(Call& call, const MomentPlanes& planes, const Fold& fold, const FoldOutputs& outputs,
                    bool clears);

}  // namespace cltally::detail
