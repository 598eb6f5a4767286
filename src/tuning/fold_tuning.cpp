#include "tuning/fold_tuning.hpp"

#include <algorithm>

namespace cltally::detail {

FoldTuning fold_tuning(const Tuning& tuning, Path path) {
  const bool is_cpu = path == Path::cpu;
  return {.long_segment = tuning.block / 8,
          .segment_cost = tuning.block / 2,
          .warps = tuning.reduce,
          .columns = {.group = tuning.reduce.group, .rows = 8, .groups_per_unit = is_cpu ? 4U : 8U},
          .strip = is_cpu ? tuning.block / 8 : 1,
          .walkers_per_unit = tuning.reduce.groups_per_unit,
          .min_walk = tuning.block / 2};
}

KernelTuning tile_tuning(const Tuning& tuning, std::uint64_t prefix_size, bool has_segments) {
  KernelTuning tiles = tuning.scan;
  // A work-item keeps a prefix for each row in registers.
  if (has_segments && prefix_size > 16) tiles.rows = std::max<std::uint64_t>(tiles.rows / 2, 1);
  return tiles;
}

}  // namespace cltally::detail
