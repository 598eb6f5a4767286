#pragma once
// Where groups meet, and where terms spill that local bins cannot take: an array of 64-bit words for each
// limb, `stride` apart. They are all zeros before and after a call, and limbs that nothing was added to are
// never touched. Integer sums that may wrap, or cannot, have a single array.
#include "bins/bin.cl"
#include "bins/status.cl"
#if EXACT
#include "exact/limbs.cl"
#endif

typedef struct {
  global long* words;
  ulong stride;
#if EXACT
  LimbRange touched;
  uint nonfinite;
#endif
#if DOUBLE_BINS
  global Residue* residues;
  local uint* next_residue;
#endif
  uint bad_block;
} GlobalBins;

INLINE GlobalBins open_global_bins(global long* words, ulong stride) {
  GlobalBins sums = {words, stride};
#if EXACT
  sums.touched = no_limbs();
#endif
  return sums;
}

#if DOUBLE_BINS
#include "bins/double_bins.cl"
#elif EXACT
INLINE global long* global_word(const GlobalBins* sums, uint limb, Bin bin) {
  return sums->words + (limb - FIRST_LIMB) * sums->stride + bin;
}

INLINE global uint* global_flags(const GlobalBins* sums, Bin bin) {
  return (global uint*)global_word(sums, FIRST_LIMB + LIMBS, bin);
}

INLINE void add_global_digit(GlobalBins* sums, Bin bin, uint limb, long digit) {
  if (digit == 0) return;
  add_to_global(global_word(sums, limb, bin), digit);
  include_limb(&sums->touched, limb);
}

INLINE void add_global_digits(GlobalBins* sums, Bin bin, Digits cut) {
  UNROLLED for (uint d = 0; d < 3; ++d) add_global_digit(sums, bin, cut.limb + d, cut.digits[d]);
}

INLINE void add_global_flags(GlobalBins* sums, Bin bin, uint flags) {
  atomic_or(global_flags(sums, bin), flags);
  sums->nonfinite = 1;
}

INLINE void add_global_units(GlobalBins* sums, Bin bin, long units, uint place) {
  add_global_digits(sums, bin, digits_of_signed(units, place));
}

INLINE void add_global_term(GlobalBins* sums, Bin bin, term_t x) {
  if (term_nonfinite(x) != 0) {
    add_global_flags(sums, bin, term_nonfinite(x));
  } else {
    add_global_digits(sums, bin, digits_of_term(x));
  }
}
#else
INLINE void add_global_sum(GlobalBins* sums, Bin bin, long sum) {
  if (sum != 0) add_to_global(sums->words + bin, sum);
}

INLINE void add_global_term(GlobalBins* sums, Bin bin, term_t x) { add_global_sum(sums, bin, (long)x); }
#endif

// Merges what the work-items have met into `shared`, which must be cleared, and a barrier passed, beforehand.
INLINE void share_status(const GlobalBins* sums, local Status* shared) {
#if EXACT
  if (sums->touched.end != 0) {
    atomic_max(&shared->first_limb, ~sums->touched.first);
    atomic_max(&shared->end_limb, sums->touched.end);
  }
  if (sums->nonfinite != 0) atomic_or(&shared->nonfinite, 1);
#endif
}

// After share_status and a barrier, tells the next launch what this group met.
INLINE void report_status(const GlobalBins* sums, const local Status* shared, global Status* status) {
  if (sums->bad_block != 0) atomic_max(&status->bad_block, sums->bad_block);
#if EXACT
  if (local_id() == 0 && (shared->end_limb | shared->nonfinite) != 0) {
    atomic_max(&status->first_limb, shared->first_limb);
    atomic_max(&status->end_limb, shared->end_limb);
    if (shared->nonfinite != 0) atomic_or(&status->nonfinite, 1);
  }
#endif
}

INLINE void close_global_bins(const GlobalBins* sums, local Status* shared, global SharedStatus* launch) {
  share_status(sums, shared);
  if (EXACT) local_barrier();
  report_status(sums, shared, &launch->status);
}
