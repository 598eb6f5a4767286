#pragma once
// The sum of all earlier tiles for a Carry of integers: Merrill and Garland's decoupled look-back. A tile posts
// its sum, and later in its place its prefix, which is marked. One warp adds back to the nearest prefix.
#include "blocks/board.cl"

typedef struct {
  Carry earlier;
} LookBackSpace;

DEFINE_WIDE_SHUFFLE(Carry, shuffle_carry_xor, shuffle_xor)

// Call after post_tile, with the same sum. Has a barrier.
INLINE Carry look_back(Board board, Carry tile_sum, local LookBackSpace* space) {
  if (warp_id() == 0) {
    Carry earlier = 0;
    uint nearest = WARP;
    for (uint unknown = group_id(); nearest == WARP; unknown -= WARP) {
      // Before tile 0 lies a prefix of 0.
      bool is_prefix = true;
      Carry value = 0;
      if (lane_id() < unknown) value = await(board, unknown - 1 - lane_id(), &is_prefix);
      nearest = warp_min(is_prefix ? lane_id() : WARP);
      if (lane_id() <= nearest) earlier += value;
    }
    UNROLLED for (uint mask = 1; mask < WARP; mask *= 2) earlier += shuffle_carry_xor(earlier, mask);
    if (lane_id() == 0) {
      post(board, group_id(), earlier + tile_sum, true);
      space->earlier = earlier;
    }
  }
  local_barrier();
  return space->earlier;
}
