// The header's functions for one float type. It is built from the library's own blocks, whose names the
// host makes private. Floats are handled as bits, so that subnormals count on every device.
#if ${size} == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define INLINE CLTALLY_INLINE_
#define UNROLLED CLTALLY_UNROLLED_
#define UNLIKELY(condition) (condition)
#define MEAN 0
typedef ${bits} term_t;
#include "types/places.cl"
#include "types/float.cl"

#define result_t term_t
#define result_negative term_negative
#define result_magnitude term_magnitude
#define result_place term_place
#define result_round term_round
#include "exact/rounder.cl"

INLINE term_signed rank_for(${type} value, bool lowest, bool zeros_tie) {
  const term_t x = as_${bits}(value);
  const term_signed size = term_unsigned(x);
  if (size > (term_signed)TERM_INFINITY) return TERM_INFINITY + 1;
  return term_negative(x) == lowest ? size : -size - !zeros_tie;
}

#define LOW_RANK(x, zeros_tie) rank_for(x, true, zeros_tie)
#define HIGH_RANK(x, zeros_tie) rank_for(x, false, zeros_tie)
CLTALLY_DEFINE_EXTREMES_(${type}, LOW_RANK, HIGH_RANK, -INFINITY, INFINITY)

// The group scans one limb after another, and each work-item rounds its own prefix or the total.
INLINE ${type} sum_in_group(${type} value, bool whole, bool inclusive, local cltally_space* space) {
  const term_t x = as_${bits}(value);
  const Digits cut = digits_of_term(term_nonfinite(x) != 0 ? 0 : x);
  LimbRange own = {USHRT_MAX, 0};
  include_digits(&own, cut);
  cltally_reach_ all;
  const cltally_reach_ earlier = cltally_scan_reach_((cltally_reach_){term_nonfinite(x), own.first, own.end},
                                                     &all, (local cltally_scan_reach__space*)space);
  CLTALLY_END_SCAN_();

  Rounder rounder = start_rounding();
  uint limb = min(all.first, all.end);
  do {
    const long digit = digit_in(cut, limb);
    long total;
    const long before = cltally_sum_long_(digit, &total, (local cltally_sum_long__space*)space);
    CLTALLY_END_SCAN_();
    feed(&rounder, limb, whole ? total : before + (inclusive ? digit : 0));
  } while (++limb < all.end);
  const uint nonfinite = whole ? all.nonfinite : earlier.nonfinite | (inclusive ? term_nonfinite(x) : 0);
  return as_${type}(nonfinite != 0 ? term_from_nonfinite(nonfinite) : rounded(rounder, limb));
}

INLINE ${type} cltally_group_sum_${type}(${type} value, local cltally_space* space) {
  return sum_in_group(value, true, true, space);
}

INLINE ${type} cltally_group_inclusive_sum_${type}(${type} value, local cltally_space* space) {
  return sum_in_group(value, false, true, space);
}

INLINE ${type} cltally_group_exclusive_sum_${type}(${type} value, local cltally_space* space) {
  return sum_in_group(value, false, false, space);
}

INLINE void cltally_add_${type}(global cltally_bins* bins, long bin, ${type} value) {
  global uint* row = cltally_checked_row_(bins, bin, LIMBS);
  const term_t x = as_${bits}(value);
  if (row == 0) return;
  if (term_nonfinite(x) != 0) {
    atomic_or(row, term_nonfinite(x));
    return;
  }
  const Digits cut = digits_of(false, term_magnitude(x), term_place(x));
  global uint* sum = row + 1 + (term_negative(x) ? bins->limbs_ : 0);
  const uint word = cut.limb - bins->first_limb_;
  cltally_add_to_words_(sum, bins->limbs_, word, upsample((uint)cut.digits[1], (uint)cut.digits[0]));
  cltally_add_to_words_(sum, bins->limbs_, word + 2, cut.digits[2]);
}
