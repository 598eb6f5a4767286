// Each work-item takes its chunk in blocks, so that the extremes find a block's terms in the cache.
#include "blocks/finish_reduce.cl"

INLINE Total total_of_block(const Operands* op, ulong start, ulong end) {
  Total total = no_total();
  uint count = 0;
  VECTORISED for (ulong i = start; i < end; ++i) {
    term_t x;
    const bool present = term_load(op, i, &x);
    total = combine(total, total_of(x, present));
    count += present;
  }
  total.count = count;
  return total;
}

#if RESULT_IS_FLOAT
KERNEL summarize(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global Sums* sums) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  clear_group_sum(&sum);
  Total total = no_total();
  const ulong end = chunk_end(group_id(), chunk, n);
  Block block;
  for (first_block(group_id() * chunk, end, &block); block.start < block.end_of_starts; block.start += ROW) {
    add_block(&op, n, &block, &sum);
    for (uint row = 0; row < STREAMS; ++row) {
      total = combine(total, total_of_block(&op, row_start(&block, row), row_start(&block, row) + ROW));
    }
  }
  add_rest(&op, end, &block, &sum);
  total = combine(total, total_of_block(&op, block.rest, end));
  hand_in(&sum, sums);
  totals[group_id()] = total;
}
#else
KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals) {
  const Operands op = OPERANDS;
  totals[group_id()] = total_of_block(&op, group_id() * chunk, chunk_end(group_id(), chunk, n));
}
#endif
