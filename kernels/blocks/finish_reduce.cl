#pragma once
// The last step of a reduction: one group combines the others' totals, always in the same order.
#include "blocks/group_reduce.cl"

KERNEL finish_reduce(OPERAND_PARAMETERS, const global Total* totals, uint count) {
  const Operands op = OPERANDS;
  local ReduceSpace space;
  Total total = no_total();
#pragma unroll 4
  for (uint k = local_id(); k < count; k += GROUP) total = combine(total, totals[k]);
  total = group_reduce(total, &space);
  if (local_id() == 0) deliver(&op, total);
}
