#pragma once
// Needs a commutative monoid: Total, no_total() and combine().
#include "platform/warp.cl"

#if NVIDIA
typedef struct {
  Total totals[WARPS];
} ReduceSpace;

DEFINE_WIDE_SHUFFLE(Total, shuffle_total_xor, shuffle_xor)

INLINE Total warp_reduce(Total total, uint lanes) {
  UNROLLED for (uint mask = 1; mask < lanes; mask *= 2) {
    total = combine(total, shuffle_total_xor(total, mask));
  }
  return total;
}

// Work-item 0 gets the total of the group. Put a barrier before using `space` again.
INLINE Total group_reduce(Total total, local ReduceSpace* space) {
  total = warp_reduce(total, WARP);
  if (lane_id() == 0) space->totals[warp_id()] = total;
  local_barrier();
  return warp_reduce(space->totals[lane_id() % WARPS], WARPS);
}
#else
#define REDUCE_RAKES (GROUP < 16 ? GROUP : 16)

typedef struct {
  Total totals[GROUP];
} ReduceSpace;

INLINE Total group_reduce(Total total, local ReduceSpace* space) {
  space->totals[local_id()] = total;
  local_barrier();
  if (local_id() < REDUCE_RAKES) {
    for (uint k = local_id() + REDUCE_RAKES; k < GROUP; k += REDUCE_RAKES)
      total = combine(total, space->totals[k]);
    space->totals[local_id()] = total;
  }
  local_barrier();
  if (local_id() == 0) {
    for (uint k = 1; k < REDUCE_RAKES; ++k) total = combine(total, space->totals[k]);
  }
  return total;
}
#endif
