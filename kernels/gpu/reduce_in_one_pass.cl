// For NVIDIA: each group posts a total, and the last one combines them, always in the same order.
#include "gpu/reduce_tiles.cl"

typedef Total Carry;
#include "blocks/board.cl"

KERNEL reduce_in_one_pass(OPERAND_PARAMETERS, ulong n, global ulong* words, uint stamp) {
  const Operands op = OPERANDS;
  const Board board = {words, stamp};
  local ReduceSpace spaces[2];

  const Total own = reduce_tiles(&op, tiles_of_group(false, 0, n), &spaces[0]);
  const uint last = group_count() - 1;
  if (group_id() != last) {
    post_tile(board, own);
    return;
  }
  Total total = local_id() == 0 ? own : no_total();
  ROLLED for (uint group = local_id(); group < last; group += GROUP) {
    bool unused;
    total = combine(total, await(board, group, &unused));
  }
  total = group_reduce(total, &spaces[1]);
  if (local_id() == 0) deliver(&op, total);
}
