#pragma once
// What a CPU's scans do to eight elements at a time. Needs the number type `Lane` and its vector, `Lanes`.

// Every lane of `carry` has the sum so far.
INLINE Lanes scan_lanes(Lanes v, Lanes* carry) {
  const Lane none = 0;
  v += (Lanes)(none, v.s012, none, v.s456);
  v += (Lanes)(none, none, v.s01, none, none, v.s45);
  v += (Lanes)(none, none, none, none, v.s3333);
  const Lanes prefixes = *carry + (EXCLUSIVE ? (Lanes)(none, v.s012, v.s3456) : v);
  *carry += v.s7;
  return prefixes;
}

// `n` is the length of the whole result.
INLINE bool streams_results(const Operands* op, ulong n) {
  const bool is_dense = result_at(op, 1) - result_at(op, 0) == 1;
  // In place, the lines are in the cache already.
  return !IN_PLACE && RESULT_SIZE >= 4 && is_dense && (size_t)result_at(op, 0) % STREAMED_BYTES == 0 &&
         is_worth_streaming(n * RESULT_SIZE);
}

typedef union {
  uint8 words[2];
  ulong8 longs;
  result_t lanes[8];
} Results;

// `i` is a multiple of 8.
INLINE void store_results(const Operands* op, ulong i, const Results* y, bool streams) {
  if (streams) {
    UNROLLED for (uint k = 0; k < RESULT_SIZE / 4; ++k) {
      stream_words((global uint8*)result_at(op, i) + k, y->words[k]);
    }
  } else {
    UNROLLED for (uint k = 0; k < 8; ++k) *result_at(op, i + k) = y->lanes[k];
  }
}
