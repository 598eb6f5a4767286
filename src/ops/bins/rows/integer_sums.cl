// Sums of integers, with the lower and upper halves of 64-bit ones apart, so that neither overflows.
#include "bins/rows/long_sums.cl"
#define NEEDS_LIMBS 0
#define HAS_TOTALS 1

typedef struct {
  long lower;
  long upper;
} Total;

typedef struct {
  Total columns[PACKET];
} Totals;

INLINE void clear_totals(Totals* totals) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) totals->columns[k] = (Total){0, 0};
}

INLINE Total merged(Total a, Total b) { return (Total){a.lower + b.lower, a.upper + b.upper}; }

INLINE void add_packet(Totals* totals, const term_t* x, uint present, uint position) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    const Total term = {TERM_SIZE == 8 ? (long)(uint)x[k] : (long)x[k], TERM_SIZE == 8 ? x[k] >> 32 : 0};
    totals->columns[k] = merged(totals->columns[k], term);
  }
}

INLINE Total total_in(const Totals* totals, uint k) { return totals->columns[k]; }
INLINE bool is_exact(Total total, uint count) { return true; }

INLINE bool finish_total(Total total, uint count, result_t existing, Output output, ulong4 rule,
                         result_t* result) {
  const IntegerTotal sum =
      add_totals(INTEGER_TOTAL(total.lower), total_of_limb(UNIT_PLACE / 32 + 1, total.upper));
  *result = narrowed(add_totals(sum, INTEGER_TOTAL(existing)), output.overflow);
  return true;
}

INLINE void add_piece(Pieces* pieces, ulong cell, ulong part, Total total) {
#if EXACT
  add_global_digit(pieces, cell, FIRST_LIMB, total.lower);
  add_global_digit(pieces, cell, FIRST_LIMB + 1, total.upper);
#else
  add_global_sum(pieces, cell, total.lower + ((ulong)total.upper << 32));
#endif
}
