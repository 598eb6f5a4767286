// The first of two launches: each group finds a total, for finish_reduce to combine.
#include "blocks/finish_reduce.cl"
#include "gpu/reduce_tiles.cl"

KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals) {
  const Operands op = OPERANDS;
  local ReduceSpace space;
  const Total total = reduce_tiles(&op, tiles_of_group(false, chunk, n), &space);
  if (local_id() == 0) totals[group_id()] = total;
}
