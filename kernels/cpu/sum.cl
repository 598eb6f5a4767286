#pragma once
// Each work-item sums one chunk, in as many independent lanes as a tile has items.
#include "blocks/finish_reduce.cl"

KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global uint* unused_ticket) {
  const Operands op = OPERANDS;
  const ulong end = chunk_end(group_id(), chunk, n);
  ulong i = group_id() * chunk;
  Sum total = 0;

  // The compiler may not reorder float additions by itself, as it does for the integer loop below.
#if RESULT_IS_FLOAT
  Sum lanes[PACKET] = {0};
  for (; i + PACKET <= end; i += PACKET) {
    term_t x[PACKET];
    term_load_packet(&op, i, x);
    UNROLLED for (uint k = 0; k < PACKET; ++k) lanes[k] += sum_of_term(x[k]);
  }
  for (uint k = 0; k < PACKET; ++k) total += lanes[k];
#elif TERM_IS_ARRAY
  // A core reads several streams faster than one.
  const ulong quarter = (end - i) / 4;
  for (const ulong last = i + quarter; i < last; ++i) {
    UNROLLED for (uint k = 0; k < 4; ++k) {
      term_t x;
      term_load(&op, i + k * quarter, &x);
      total += sum_of_term(x);
    }
  }
  i += 3 * quarter;
#endif
  for (; i < end; ++i) {
    term_t x;
    term_load(&op, i, &x);
    total += sum_of_term(x);
  }
  totals[group_id()] = total;
}
