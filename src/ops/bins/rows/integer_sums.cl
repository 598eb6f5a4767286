// Sums of integers, with the lower and upper halves of 64-bit ones apart, so that neither overflows.
#include "bins/rows/long_sums.cl"
#define NEEDS_LIMBS 0
#define HAS_TOTALS 1

#if TERM_SIZE == 8
typedef struct {
  long lower;
  long upper;
} Total;

INLINE Total total_of(term_t x, uint position) { return (Total){(uint)x, x >> 32}; }
INLINE Total merged(Total a, Total b) { return (Total){a.lower + b.lower, a.upper + b.upper}; }
INLINE long upper_in(Total total) { return total.upper; }
#else
typedef struct {
  long lower;
} Total;

INLINE Total total_of(term_t x, uint position) { return (Total){x}; }
INLINE Total merged(Total a, Total b) { return (Total){a.lower + b.lower}; }
INLINE long upper_in(Total total) { return 0; }
#endif

#include "bins/rows/columns.cl"

INLINE bool finish_total(Total total, uint count, result_t existing, Output output, ulong4 rule,
                         result_t* result) {
  const IntegerTotal sum =
      add_totals(INTEGER_TOTAL(total.lower), total_of_limb(UNIT_PLACE / 32 + 1, upper_in(total)));
  *result = integer_result(add_totals(sum, INTEGER_TOTAL(existing)), output.overflow);
  return true;
}

INLINE void add_piece(Pieces* pieces, ulong cell, ulong part, Total total) {
#if EXACT
  add_global_digit(pieces, cell, FIRST_LIMB, total.lower);
  add_global_digit(pieces, cell, FIRST_LIMB + 1, upper_in(total));
#else
  add_global_sum(pieces, cell, total.lower + ((ulong)upper_in(total) << 32));
#endif
}
