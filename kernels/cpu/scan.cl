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

typedef union {
  Sum8 whole;
  Sum lanes[8];
} Lanes;

INLINE Sum8 inclusive_lanes(Sum8 v) {
  const Sum none = 0;
  v += (Sum8)(none, v.s012, none, v.s456);
  v += (Sum8)(none, none, v.s01, none, none, v.s45);
  return v + (Sum8)(none, none, none, none, v.s3333);
}

KERNEL scan_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global Sum* totals, ulong initial,
                   uint exclusive) {
  const Operands op = OPERANDS;
  Sum running = 0;
  for (uint k = 0; k < group_id(); ++k) running += totals[k];
  running += sum_of_result((result_t)initial);

  const ulong end = chunk_end(group_id(), chunk, n);
  ulong i = group_id() * chunk;
  Sum8 carry = running;
  for (; i + 8 <= end; i += 8) {
    Lanes sums;
    UNROLLED for (uint k = 0; k < 8; ++k) {
      term_t x;
      term_load(&op, i + k, &x);
      sums.lanes[k] = sum_of_term(x);
    }
    const Sum8 through = inclusive_lanes(sums.whole);
    sums.whole = carry + (exclusive ? (Sum8)((Sum)0, through.s012, through.s3456) : through);
    carry += through.s7;
    UNROLLED for (uint k = 0; k < 8; ++k) *result_at(&op, i + k) = result_of_sum(sums.lanes[k]);
  }
  for (running = carry.s0; i < end; ++i) {
    term_t x;
    term_load(&op, i, &x);
    const Sum next = running + sum_of_term(x);
    *result_at(&op, i) = result_of_sum(exclusive ? running : next);
    running = next;
  }
}
