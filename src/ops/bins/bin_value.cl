#pragma once
// The sum or the mean of a bin whose limbs have all been fed to the rounder.
#include "bins/output.cl"
#include "exact/rounder.cl"

INLINE result_t bin_value(Rounder rounder, uint end_limb, uint nonfinite, ulong count) {
  if (nonfinite != 0) return result_from_nonfinite(nonfinite);
#if MEAN
  return count == 0 ? EMPTY_MEAN : rounded_quotient(rounder, end_limb, count);
#else
  return rounded(rounder, end_limb);
#endif
}
