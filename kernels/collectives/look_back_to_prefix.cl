#pragma once
// Merrill and Garland's decoupled look-back. A tile posts its sum, and later in its place its prefix, with a
// flag. One warp adds back to the nearest prefix. The grouping depends on timing, so it suits only integers.
typedef struct {
  Carry earlier;
} LookBackSpace;

DEFINE_WIDE_SHUFFLE(Carry, shuffle_carry_xor, shuffle_xor)

INLINE Carry carry_into_tile(const Operands* op, TileState state, Carry own, local LookBackSpace* space) {
  if (warp_id() == 0) {
    Carry earlier = 0;
    uint nearest = WARP;
    for (uint unknown = group_id(); nearest == WARP; unknown -= WARP) {
      // Before tile 0 lies a prefix of 0.
      bool is_prefix = true;
      Carry value = 0;
      if (lane_id() < unknown) value = await_carry(entry_of(state, unknown - 1 - lane_id()), state.stamp, &is_prefix);
      rejoin_warp();
      nearest = warp_min(is_prefix ? lane_id() : WARP);
      if (lane_id() <= nearest) earlier += value;
    }
    UNROLLED for (uint mask = 1; mask < WARP; mask *= 2) earlier += shuffle_carry_xor(earlier, mask);
    if (lane_id() == 0) {
      post_carry(entry_of(state, group_id()), state.stamp | POST_FLAG, earlier + own);
      space->earlier = earlier;
    }
  }
  local_barrier();
  return space->earlier;
}
