#pragma once

#include "cltally/moments.hpp"
#include "ops/fold/fold.hpp"

namespace cltally::detail {

/// The outputs of Delivery::moments, with new results like the variances.
FoldOutputs new_moments(Call& call, const AnyArray& variances);
Moments finish_moments(Call& call, const FoldOutputs& outputs);

}  // namespace cltally::detail
