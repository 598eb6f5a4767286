#pragma once
// What exact additions of floats and of doubles share.
#include "header/counters.cl"
#include "header/numbers.cl"

// The row of a bin. If there is none that holds these limbs, it notes why and returns null.
CLTALLY_INLINE_ global uint* cltally_checked_row_(global cltally_bins* bins, long bin, uint limbs) {
  if (limbs > bins->limbs_) {
    atomic_or(&bins->too_wide_, 1);
  } else if (bin < 0) {
    atomic_max(&bins->below_, (uint)min((ulong)abs(bin), (ulong)UINT_MAX));
  } else if ((ulong)bin >= bins->count_) {
    atomic_max(&bins->beyond_, (uint)min((ulong)bin + 1, (ulong)UINT_MAX));
  } else {
    return cltally_row_(bins, bin);
  }
  return 0;
}

// A bit for each nonfinite flag, and the limbs that some terms reach.
typedef struct {
  uint nonfinite;
  ushort first;
  ushort end;
} cltally_reach_;

CLTALLY_INLINE_ cltally_reach_ cltally_join_(cltally_reach_ a, cltally_reach_ b) {
  return (cltally_reach_){a.nonfinite | b.nonfinite, min(a.first, b.first), max(a.end, b.end)};
}

CLTALLY_DEFINE_ANY_SCAN_(cltally_scan_reach_, cltally_reach_, cltally_join_,
                         ((cltally_reach_){0, USHRT_MAX, 0}))
