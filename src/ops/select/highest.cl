#pragma once
// The argmax that a select finds on the way. Each group leaves the highest of its own elements.
#include "collectives/merge_team.cl"

INLINE total_t no_highest(void) { return no_part(); }

INLINE void leave_highest(total_t highest, global total_t* slot, local TeamSpace* space) {
  merge_team(&highest, whole_group(), space);
  if (local_id() == 0) *slot = highest;
}

KERNEL finish_highest(OPERAND_PARAMETERS, const global total_t* totals, uint count) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  total_t highest = no_highest();
#pragma unroll 4
  for (uint k = local_id(); k < count; k += GROUP) highest = join_parts(highest, totals[k]);
  merge_team(&highest, whole_group(), &space);
  if (local_id() == 0) total_deliver(&op, &highest, 0);
}
