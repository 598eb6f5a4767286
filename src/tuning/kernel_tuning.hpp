// The shape in which one kernel is launched.
#pragma once

#include <cstdint>

namespace cltally::detail {

struct KernelTuning {
  /// Work-items in a group: a power of two.
  std::uint64_t group = 1;
  /// Packets for each work-item in a tile: a power of two.
  std::uint64_t rows = 1;
  /// Groups to launch for each compute unit, where a group loops over a chunk.
  std::uint64_t groups_per_unit = 1;
  /// The fewest tiles worth a group's start and end.
  std::uint64_t min_tiles = 1;
  /// See Shape.
  std::uint64_t registers = 0;
};

}  // namespace cltally::detail
