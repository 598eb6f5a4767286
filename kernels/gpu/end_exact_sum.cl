#pragma once
// How a GPU's group ends its part of an exact sum.
#include "blocks/exact_total.cl"
#include "blocks/sizes.cl"
#include "platform/warp.cl"

typedef struct {
  GroupSum sum;
#if NVIDIA && !FOR_SCAN
  RoundingSpace rounding;
  uint drawn;
#endif
} SumSpace;

// `sizes` covers this work-item's terms.
INLINE void end_exact_sum(const Operands* op, Sizes sizes, local SumSpace* space, global Sums* sums) {
#if FOR_SCAN
  const uint smallest = warp_min(sizes.smallest);
  const uint largest = warp_max(sizes.largest);
  if (lane_id() == 0 && (largest != 0 || !TERM_IS_FLOAT)) {
    atomic_min(&space->sum.lowest, place_of_size(smallest));
    atomic_max(&space->sum.highest, place_of_size(largest));
  }
#endif
  local_barrier();
  hand_in(&space->sum, sums);
#if NVIDIA && !FOR_SCAN
  if (is_last_group(&sums->ticket, &space->drawn)) round_sums(op, sums, &space->rounding);
#endif
}
