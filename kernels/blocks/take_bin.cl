#pragma once
// From a bin of the store to its value in the output. `existing` is what the output held, if it is added to.
#include "blocks/bin_store.cl"

#if RESULT_IS_FLOAT
#include "blocks/rounder.cl"

// `bin` counts from the start of the output.
INLINE result_t bin_value(const Operands* op, Bin bin, Rounder rounder, uint end_limb, uint nonfinite) {
  if (nonfinite != 0) return result_from_nonfinite(nonfinite);
#if MEAN
  count_t count;
  count_load(op, bin / COLUMNS, &count);
  return count == 0 ? EMPTY_MEAN : rounded_quotient(rounder, end_limb, count);
#else
  return rounded(rounder, end_limb);
#endif
}

INLINE result_t take_bin(const Operands* op, const Store* store, Bin first_bin, Bin bin, Status status,
                         result_t existing, global Fault* overflow) {
  uint nonfinite = result_nonfinite(existing);
  if (status.nonfinite != 0) {
    nonfinite |= *store_flags(store, bin);
    *store_flags(store, bin) = 0;
  }
  const LimbRange stored = {~status.first_limb, status.end_limb};
#if ROUNDS_NARROW_BINS
  result_t total;
  if (existing == 0 && nonfinite == 0 && take_narrow_bin(store, bin, stored, &total)) return total;
#endif
  const Digits added = digits_of_result(existing);
  LimbRange range = stored;
  include_digits(&range, added);

  Rounder rounder = start_rounding();
  // Reading four planes at a time keeps several loads in flight.
  uint limb = min(range.first, range.end);
  for (; limb < range.end; limb += 4) {
    long values[4];
    UNROLLED for (uint k = 0; k < 4; ++k) {
      values[k] = limb + k >= stored.first && limb + k < stored.end ? *store_word(store, limb + k, bin) : 0;
    }
    UNROLLED for (uint k = 0; k < 4; ++k) {
      if (values[k] != 0) *store_word(store, limb + k, bin) = 0;
      feed(&rounder, limb + k, values[k] + digit_in(added, limb + k));
    }
  }
  return bin_value(op, first_bin + bin, rounder, limb, nonfinite);
}
#else
#include "blocks/integer_total.cl"

INLINE result_t take_bin(const Operands* op, const Store* store, Bin first_bin, Bin bin, Status status,
                         result_t existing, global Fault* overflow) {
  IntegerTotal total = INTEGER_TOTAL(existing);
#if EXACT
  UNROLLED for (uint limb = FIRST_LIMB; limb < FIRST_LIMB + LIMBS; ++limb) {
    if (limb >= status.end_limb) continue;
    total = add_totals(total, total_of_limb(limb, *store_word(store, limb, bin)));
    *store_word(store, limb, bin) = 0;
  }
#else
  total = add_totals(total, INTEGER_TOTAL(store->words[bin]));
  store->words[bin] = 0;
#endif
  return narrowed(total, overflow);
}
#endif
