// The numbers that affect the speed of operators, segments and keys. They follow from a path's Tuning.
#pragma once

#include "tuning/tuning.hpp"

namespace cltally::detail {

struct FoldTuning {
  /// A reduction goes a warp to a segment if the segments are this long on average. There a segment takes as
  /// much time as `segment_cost` elements.
  std::uint64_t long_segment;
  std::uint64_t segment_cost;
  /// For kernels that loop over a chunk or a share.
  KernelTuning chunks;
  /// Its rows are the loads that a work-item keeps in flight.
  KernelTuning columns;
  /// Neighbouring columns for each work-item.
  std::uint64_t strip;
  /// For each compute unit, the work-items that walk through a chunk each, and the fewest elements worth one.
  std::uint64_t walkers_per_unit;
  std::uint64_t min_walk;
};

FoldTuning fold_tuning(const Tuning& tuning, Path path);

enum class TileJob : std::uint8_t { whole_reduction, whole_scan, segment_reduction, segment_scan };

/// `prefix_size` is the size of what the tile is scanned with.
KernelTuning tile_tuning(const Tuning& tuning, Path path, std::uint64_t prefix_size, TileJob job);

/// Whether a work-item's items should be neighbours. Memory is then read less neatly, but the tile's scan has
/// one prefix for each work-item. `outgrows_terms` says that a total is bigger than a term.
bool takes_runs(Path path, std::uint64_t prefix_size, bool outgrows_terms);

}  // namespace cltally::detail
