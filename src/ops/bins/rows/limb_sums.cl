#pragma once
// Exact sums of a work-item's columns in limbs of its own, for terms of any range.
#include "bins/rows/long_sums.cl"
#include "bins/rows/share.cl"

typedef struct {
  long limbs[OWN_COLUMNS][LIMBS];
  uint nonfinite[OWN_COLUMNS];
  LimbRange used;
} LimbSums;

// Takes every `step`th entry from `first`.
INLINE void add_in_limbs(const Operands* op, Share share, uint first, uint step, LimbSums* sums) {
  const uint digits = TERM_DIGITS > 32 ? 3 : 2;
  ROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
    for (uint limb = 0; limb < LIMBS; ++limb) sums->limbs[k][limb] = 0;
    sums->nonfinite[k] = 0;
  }
  LimbRange used = no_limbs();
  start_at(op, &share, first, step);
  Batch batch;
  while (next_batch(op, &share, step, &batch)) {
    // A loop is quicker to compile, and a CPU loses nothing by it.
#if GROUP == 1
    ROLLED
#else
    UNROLLED
#endif
    for (uint k = 0; k < ITEMS; ++k) {
      const term_t x = batch.x[k];
      if (UNLIKELY(term_nonfinite(x) != 0)) {
        sums->nonfinite[k % OWN_COLUMNS] |= term_nonfinite(x);
      } else if (term_magnitude(x) != 0) {
        const Digits cut = digits_of_term(x);
        long* limbs = sums->limbs[k % OWN_COLUMNS] + (cut.limb - FIRST_LIMB);
        UNROLLED for (uint d = 0; d < digits; ++d) limbs[d] += cut.digits[d];
        used = (LimbRange){min(used.first, cut.limb), max(used.end, cut.limb + digits)};
      }
    }
  }
  sums->used = used;
}

INLINE result_t rounded_column(const LimbSums* sums, uint k, uint count, result_t existing) {
  const Digits added = digits_of_result(existing);
  LimbRange range = sums->used;
  include_digits(&range, added);
  Rounder rounder = start_rounding();
  for (uint limb = range.first; limb < range.end; ++limb) {
    const long value = limb - FIRST_LIMB < LIMBS ? sums->limbs[k][limb - FIRST_LIMB] : 0;
    feed(&rounder, limb, value + digit_in(added, limb));
  }
  return bin_value(rounder, range.end, sums->nonfinite[k] | result_nonfinite(existing), count);
}

INLINE void add_column_to_pieces(const LimbSums* sums, uint k, Pieces* pieces, ulong cell) {
  if (sums->nonfinite[k] != 0) add_global_flags(pieces, cell, sums->nonfinite[k]);
  for (uint limb = sums->used.first; limb < sums->used.end; ++limb) {
    add_global_digit(pieces, cell, limb, sums->limbs[k][limb - FIRST_LIMB]);
  }
}
