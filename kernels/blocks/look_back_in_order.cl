#pragma once
// All earlier tiles combined, for a Carry that is the Prefix of blocks/group_scan.cl. Tiles post totals and
// never prefixes: level 0 has the total of each tile, level 1 of each 32 tiles, and so on. A tile reads under
// 32 totals per level, all at once. How they are grouped thus depends on no timing, and float scans repeat.
#include "blocks/board.cl"

#define LEVELS 6

typedef struct {
  Prefix levels[LEVELS];
} LookBackSpace;

INLINE uint entry_of(uint level, uint index) {
  for (uint below = 0; below < level; ++below) index += (group_count() >> 5 * below) / 32 * 32 + 32;
  return index;
}

INLINE Prefix await_total(Board board, uint level, uint index) {
  bool unused;
  return await(board, entry_of(level, index), &unused);
}

// The last lane gets the Prefixes of the first `count` lanes combined. The others hold no_prefix().
#ifndef COMBINE_LANES
#define COMBINE_LANES(own, count) group_exclusive_scan_in_warp(own, WARP)
#endif

// Extends `before` by all earlier tiles. Call after post_tile, with the same total. Has a barrier.
INLINE Prefix look_back_in_order(Board board, Prefix before, Prefix own, local LookBackSpace* space) {
  const uint tile = group_id();
  for (uint level = warp_id(); level < LEVELS && tile >> 5 * level != 0; level += WARPS) {
    const uint index = tile >> 5 * level;
    Prefix sum = no_prefix();
    if (lane_id() < index % 32) sum = await_total(board, level, index / 32 * 32 + lane_id());
    sum = COMBINE_LANES(sum, index % 32);
    if (lane_id() == WARP - 1) {
      space->levels[level] = sum;
      const bool completes_next_level = (tile + 1) % (32u << 5 * level) == 0;
      if (completes_next_level) {
        if (level != 0) own = await_total(board, level, index);
        post(board, entry_of(level + 1, index / 32), extend(sum, own), false);
      }
    }
  }
  local_barrier();
  UNROLLED for (int level = LEVELS - 1; level >= 0; --level) {
    if (tile >> 5 * level != 0) before = extend(before, space->levels[level]);
  }
  return before;
}
