#include "tuning/large_bins.hpp"

namespace cltally::detail {

std::optional<BinsTuning> large_bins(const DeviceFacts& facts, Path path, const Tuning& tuning) {
  const bool is_shrunk = tuning.local_bytes < (40U << 10U) || facts.max_group < 1024;
  if (path != Path::nvidia || facts.compute_capability != 90 || is_shrunk) return std::nullopt;
  // kernels/platform/large_local.cl tries this much and the reserve.
  return BinsTuning{.kernel = {.group = 1024, .rows = 2, .groups_per_unit = 1, .registers = 64},
                    .rows_in_buckets = 1,
                    .local_bytes = 194U << 10U};
}

}  // namespace cltally::detail
