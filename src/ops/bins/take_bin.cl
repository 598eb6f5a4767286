#pragma once
// Rounds one of the global bins, and clears it. `extra` is one more term, `existing` is what the output held,
// and `count` is the divisor of a mean.
#include "bins/global_bins.cl"
#include "bins/output.cl"

#if DOUBLE_BINS
#include "bins/take_double_bin.cl"
#elif RESULT_IS_FLOAT
#include "bins/bin_value.cl"

INLINE result_t take_bin(const GlobalBins* sums, Bin bin, Status status, term_t extra, result_t existing,
                         ulong count, Output output) {
  uint nonfinite = result_nonfinite(existing) | term_nonfinite(extra);
  if (status.nonfinite != 0) {
    nonfinite |= *global_flags(sums, bin);
    *global_flags(sums, bin) = 0;
  }
  const LimbRange used = {~status.first_limb, status.end_limb};
  const Digits added[2] = {digits_of_result(existing), digits_of_term(extra)};
  LimbRange range = used;
  include_digits(&range, added[0]);
  include_digits(&range, added[1]);

  Rounder rounder = start_rounding();
  // Reading four limbs at a time keeps several loads in flight.
  uint limb = min(range.first, range.end);
  for (; limb < range.end; limb += 4) {
    long values[4];
    UNROLLED for (uint k = 0; k < 4; ++k) {
      values[k] = limb + k >= used.first && limb + k < used.end ? *global_word(sums, limb + k, bin) : 0;
    }
    UNROLLED for (uint k = 0; k < 4; ++k) {
      if (values[k] != 0) *global_word(sums, limb + k, bin) = 0;
      feed(&rounder, limb + k, values[k] + digit_in(added[0], limb + k) + digit_in(added[1], limb + k));
    }
  }
  return bin_value(rounder, limb, nonfinite, count);
}
#else
#include "exact/integer_total.cl"

INLINE result_t take_bin(const GlobalBins* sums, Bin bin, Status status, term_t extra, result_t existing,
                         ulong count, Output output) {
  IntegerTotal total = add_totals(INTEGER_TOTAL(existing), INTEGER_TOTAL(extra));
#if EXACT
  UNROLLED for (uint limb = FIRST_LIMB; limb < FIRST_LIMB + LIMBS; ++limb) {
    if (limb >= status.end_limb) continue;
    total = add_totals(total, total_of_limb(limb, *global_word(sums, limb, bin)));
    *global_word(sums, limb, bin) = 0;
  }
#else
  total = add_totals(total, INTEGER_TOTAL(sums->words[bin]));
  sums->words[bin] = 0;
#endif
  return integer_result(total, output.overflow);
}
#endif

// The terms in a cell of the result, where a mean has had them counted.
INLINE ulong count_at(const Operands* op, ulong cell) {
  ulong count = 0;
#if HAS_COUNTS
  count_load(op, cell, &count);
#endif
  return count;
}

INLINE void finish_bin(const Operands* op, const GlobalBins* sums, Bin bin, ulong cell, Status status,
                       Output output) {
  const result_t existing = existing_at(op, output, cell);
  write_total(op, output, cell, existing,
              take_bin(sums, bin, status, 0, existing, count_at(op, cell), output));
}
