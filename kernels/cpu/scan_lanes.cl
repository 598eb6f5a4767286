#pragma once
// What a CPU's scans do to eight elements at a time. Needs Sum and its vector, Sum8.
#include "platform/streaming.cl"

typedef union {
  Sum8 whole;
  Sum lanes[8];
} Lanes;

// Every lane of `carry` has the sum so far.
INLINE Sum8 scan_lanes(Sum8 v, bool exclusive, Sum8* carry) {
  const Sum none = 0;
  v += (Sum8)(none, v.s012, none, v.s456);
  v += (Sum8)(none, none, v.s01, none, none, v.s45);
  v += (Sum8)(none, none, none, none, v.s3333);
  const Sum8 prefixes = *carry + (exclusive ? (Sum8)(none, v.s012, v.s3456) : v);
  *carry += v.s7;
  return prefixes;
}

INLINE bool streams_results(const Operands* op, ulong n) {
#if TERM_IS_ARRAY
  // In place, the lines are in the cache already.
  if ((size_t)op->term_data == (size_t)result_at(op, 0)) return false;
#endif
  const bool is_dense = result_at(op, 1) - result_at(op, 0) == 1;
  return RESULT_SIZE >= 4 && TILE >= 8 && is_dense && (size_t)result_at(op, 0) % STREAMED_BYTES == 0 &&
         is_worth_streaming(n * RESULT_SIZE);
}

typedef union {
  uint8 words[2];
  ulong8 longs;
  result_t lanes[8];
} Results;

INLINE void store_results(const Operands* op, ulong i, const Results* y, bool streams) {
  if (streams) {
    UNROLLED for (uint k = 0; k < RESULT_SIZE / 4; ++k) {
      stream_words((global uint8*)result_at(op, i) + k, y->words[k]);
    }
  } else {
    UNROLLED for (uint k = 0; k < 8; ++k) *result_at(op, i + k) = y->lanes[k];
  }
}
