// The second of two passes, after `reduce`: each work-item scans its chunk, eight lanes at a time.
#include "cpu/sum.cl"

#if !RESULT_IS_FLOAT && RESULT_SIZE == 8
typedef ulong8 Sum8;
#elif !RESULT_IS_FLOAT
typedef uint8 Sum8;
#elif TERM_SIZE == 8 || RESULT_SIZE == 8
typedef double8 Sum8;
#else
typedef float8 Sum8;
#endif
#include "cpu/scan_lanes.cl"

KERNEL scan_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global Sum* totals, ulong initial,
                   uint exclusive) {
  const Operands op = OPERANDS;
  Sum running = 0;
  for (uint k = 0; k < group_id(); ++k) running += totals[k];
  running += sum_of_result((result_t)initial);

  const ulong end = chunk_end(group_id(), chunk, n);
  ulong i = group_id() * chunk;
  const bool streams = streams_results(&op, n);
  Sum8 carry = running;
  for (; i + 8 <= end; i += 8) {
    Lanes sums;
    UNROLLED for (uint k = 0; k < 8; ++k) {
      term_t x;
      term_load(&op, i + k, &x);
      sums.lanes[k] = sum_of_term(x);
    }
    sums.whole = scan_lanes(sums.whole, exclusive, &carry);
    Results y;
#if RESULT_IS_FLOAT && RESULT_SIZE == 8
    // The compiler would branch on each lane.
    y.longs = sums.whole != sums.whole ? RESULT_NAN : as_ulong8(sums.whole);
#else
    UNROLLED for (uint k = 0; k < 8; ++k) y.lanes[k] = result_of_sum(sums.lanes[k]);
#endif
    store_results(&op, i, &y, streams);
  }
  end_streaming();
  for (running = carry.s0; i < end; ++i) {
    term_t x;
    term_load(&op, i, &x);
    const Sum next = running + sum_of_term(x);
    *result_at(&op, i) = result_of_sum(exclusive ? running : next);
    running = next;
  }
}
