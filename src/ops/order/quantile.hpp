// What scatter() needs for a median.
#pragma once

#include "cltally/quantile.hpp"

namespace cltally::detail {

/// `out` may be null, and must be unless there is one q.
AnyArray run_scatter_quantile(const Queue& queue, const AnyInput& index, const AnyInput& values,
                              const std::vector<double>& q, const AnyArray* out,
                              const ScatterOptions& options);

}  // namespace cltally::detail
