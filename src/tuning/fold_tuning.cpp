#include "tuning/fold_tuning.hpp"

#include <algorithm>

namespace cltally::detail {
namespace {

constexpr std::uint64_t max_group = 256;

}  // namespace

FoldTuning fold_tuning(const Tuning& tuning, Path path) {
  const bool is_cpu = path == Path::cpu;
  KernelTuning chunks = tuning.reduce;
  // A fold joins its chunks' carries one by one.
  if (is_cpu) chunks.groups_per_unit = std::min<std::uint64_t>(chunks.groups_per_unit, 4);
  if (path == Path::nvidia) {
    chunks = {.group = std::min(chunks.group, max_group),
              .rows = std::min<std::uint64_t>(chunks.rows, 4),
              .groups_per_unit = 16};
  }
  return {.long_segment = tuning.block / 8,
          .segment_cost = tuning.block / 2,
          .chunks = chunks,
          .columns = {.group = chunks.group, .rows = 8, .groups_per_unit = is_cpu ? 4U : 8U},
          .strip = is_cpu ? tuning.block / 8 : 1,
          .walkers_per_unit = chunks.groups_per_unit,
          .min_walk = tuning.block / 2};
}

/// Measured on an H100.
KernelTuning tile_tuning(const Tuning& tuning, Path path, std::uint64_t prefix_size, TileJob job) {
  KernelTuning tiles = {.group = std::min(tuning.scan.group, max_group), .rows = tuning.scan.rows};
  const bool is_scan = job == TileJob::whole_scan || job == TileJob::segment_scan;
  const bool has_segments = job == TileJob::segment_reduction || job == TileJob::segment_scan;
  // A work-item keeps a prefix for each row in registers, and a reduction stages its results.
  if (has_segments && (prefix_size > 16 || !is_scan)) tiles.rows = std::max<std::uint64_t>(tiles.rows / 2, 1);
  // These caps fit another group on each compute unit. With bigger prefixes they cost more than that gains.
  if (path == Path::nvidia) {
    if (is_scan && prefix_size <= (has_segments ? 8 : 16)) tiles.registers = 80;
    if (job == TileJob::segment_reduction && prefix_size <= 8) tiles.registers = 48;
    if (has_segments && prefix_size == 20) tiles.registers = 64;
  }
  return tiles;
}

bool takes_runs(Path path, std::uint64_t prefix_size, bool outgrows_terms) {
  return path == Path::nvidia && outgrows_terms && prefix_size >= 16;
}

}  // namespace cltally::detail
