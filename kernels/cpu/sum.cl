#pragma once
// Each work-item sums one chunk, in as many independent lanes as a tile has items.
#include "blocks/finish_reduce.cl"
#include "cpu/prefetch.cl"

KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const ulong end = chunk_end(group_id(), chunk, n);
  ulong i = group_id() * chunk;
  Sum total = 0;

  // The compiler may not reorder float additions by itself, as it does for the integer loop below.
#if RESULT_IS_FLOAT
  Sum lanes[PACKET] = {0};
  for (; i + PACKET <= end; i += PACKET) {
    term_t x[PACKET];
    term_load_packet(op, i, x);
    UNROLLED for (uint k = 0; k < PACKET; ++k) lanes[k] += sum_of_term(x[k]);
  }
  for (uint k = 0; k < PACKET; ++k) total += lanes[k];
#elif TERM_IS_ARRAY
  // A core reads several streams faster than one.
  const uint run = 256 / TERM_SIZE;
  const ulong quarter = (end - i) / (4 * run) * run;
  for (const ulong last = i + quarter; i < last; i += run) {
    UNROLLED for (uint part = 0; part < 4; ++part) {
      PREFETCH_RUN(term, i + part * quarter + AHEAD_BYTES / TERM_SIZE, run);
    }
    VECTORISED for (ulong column = 0; column < run; ++column) {
      UNROLLED for (uint part = 0; part < 4; ++part) {
        term_t x;
        term_load(op, i + part * quarter + column, &x);
        total += sum_of_term(x);
      }
    }
  }
  i += 3 * quarter;
#endif
  for (; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    total += sum_of_term(x);
  }
  totals[group_id()] = total;
}
