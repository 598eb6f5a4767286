#pragma once
// Whether the sums of a fold fit in 128-bit fixed point. A fold in pairs of doubles leaves the Range at zero,
// which fits, or makes it too wide.
#include "blocks/fixed_point.cl"
#include "blocks/sizes.cl"

// The Sizes of all terms. Like Status in blocks/fault.cl, calls take turns with two that start at zero.
typedef struct {
  uint smallest_complement;
  uint largest;
  uint unused[2];
} Range;

#if IN_PAIRS
typedef global Range* Base;
#endif

INLINE void clear_other_range(global Range* ranges, uint turn) {
  const Range cleared = {0};
  if (get_global_id(0) == 0) ranges[turn ^ 1] = cleared;
}

INLINE uint fixed_base(Range range) {
  return range.largest != 0 ? place_of_size(~range.smallest_complement) : UNIT_PLACE;
}

// No segment has more than 2^length_bits terms.
INLINE bool fits_fixed(Range range, uint length_bits) {
  const uint highest = range.largest != 0 ? place_of_size(range.largest) : UNIT_PLACE;
  const uint ceiling = highest + TERM_DIGITS + length_bits;
  const uint base = fixed_base(range);
  return (range.largest == 0 || highest <= TERM_HIGHEST) && ceiling - base <= 126 && can_round(base, ceiling);
}
