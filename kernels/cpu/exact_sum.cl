// Each work-item sums one chunk exactly.
#include "cpu/exact_blocks.cl"

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  clear_group_sum(&sum);

  const ulong end = chunk_end(group_id(), chunk, n);
  Block block;
  for (first_block(group_id() * chunk, end, &block); block.start < block.end_of_starts; block.start += ROW) {
    add_block(&op, n, &block, &sum);
  }
  add_rest(&op, end, &block, &sum);
  hand_in(&sum, sums);
}
