// Each work-item takes its chunk in blocks, so that an exact sum finds a block's terms in the cache.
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
// As the loop of cpu/exact_sum.cl does.
INLINE void add_block(const Operands* op, ulong start, ulong end, local GroupSum* sum) {
  Sizes sizes = no_sizes();
  VECTORISED for (ulong i = start; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    include_size(&sizes, x);
  }
  if (TERM_IS_FLOAT && sizes.largest == 0) return;
  const uint lowest = place_of_size(sizes.smallest);
  if (end - start < BLOCK || !add_whole_block(op, start, lowest, place_of_size(sizes.largest), sum)) {
    add_each_term(op, start, end, sum);
  }
}

KERNEL summarize(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global Sums* sums) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  clear_group_sum(&sum);
  Total total = no_total();
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += BLOCK) {
    total = combine(total, total_of_block(&op, start, min(start + BLOCK, end)));
    add_block(&op, start, min(start + BLOCK, end), &sum);
  }
  hand_in(&sum, sums);
  totals[group_id()] = total;
}
#else
KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global uint* unused_ticket) {
  const Operands op = OPERANDS;
  totals[group_id()] = total_of_block(&op, group_id() * chunk, chunk_end(group_id(), chunk, n));
}
#endif
