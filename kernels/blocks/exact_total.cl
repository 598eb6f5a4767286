#pragma once
// What the kernels for exact sums share: a group's row of limbs, and what becomes of it.
#include "blocks/limbs.cl"
#include "platform/atomics.cl"

typedef struct {
  long limbs[LIMBS];
  uint nonfinite;
  // The lowest and highest place of a term that is not zero.
  uint lowest;
  uint highest;
} GroupSum;

INLINE void clear_group_sum(local GroupSum* sum) {
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) sum->limbs[limb] = 0;
  if (local_id() == 0) {
    sum->nonfinite = 0;
    sum->lowest = UINT_MAX;
    sum->highest = 0;
  }
}

INLINE void add_digits(local GroupSum* sum, Digits cut) {
  UNROLLED for (uint d = 0; d < 3; ++d) {
    if (cut.digits[d] != 0) add_to_local(&sum->limbs[cut.limb + d - FIRST_LIMB], cut.digits[d]);
  }
}

// A limb with its carry taken out and that of the limb below put in: small enough to add to many others.
INLINE long settled_limb(const local GroupSum* sum, uint limb) {
  const long own = sum->limbs[limb];
  // Balanced digits leave the limbs above a negative sum at zero.
  const long from_below = limb > 0 ? (sum->limbs[limb - 1] + 0x80000000l) >> 32 : 0;
  return (limb == LIMBS - 1 ? own : (int)own) + from_below;
}

#if FOR_SCAN
#include "blocks/chunk_sum.cl"
typedef ChunkSum Sums;

INLINE void hand_in(const local GroupSum* sum, global ChunkSum* chunks) {
  global ChunkSum* own = chunks + group_id();
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) own->limbs[limb] = settled_limb(sum, limb);
  if (local_id() == 0) {
    own->nonfinite = sum->nonfinite;
    own->lowest = sum->lowest;
    own->highest = sum->highest;
  }
}
#else
#include "blocks/rounder.cl"

// All zeros before and after a call.
typedef struct {
  uint ticket;
  uint nonfinite;
  long limbs[LIMBS];
} Sums;

INLINE void hand_in(const local GroupSum* sum, global Sums* sums) {
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) {
    const long value = settled_limb(sum, limb);
    if (value != 0) add_to_global(&sums->limbs[limb], value);
  }
  if (local_id() == 0 && sum->nonfinite != 0) atomic_or(&sums->nonfinite, sum->nonfinite);
}

typedef struct {
  long limbs[LIMBS];
  LimbRange range;
} RoundingSpace;

INLINE void round_sums(const Operands* op, global Sums* sums, local RoundingSpace* space) {
  const uint nonfinite = local_id() == 0 ? sums->nonfinite : 0;
  if (local_id() == 0) space->range = no_limbs();
  local_barrier();
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) {
    const long value = sums->limbs[limb];
    space->limbs[limb] = value;
    if (value != 0) {
      sums->limbs[limb] = 0;
      atomic_min(&space->range.first, limb);
      atomic_max(&space->range.end, limb + 1);
    }
  }
  local_barrier();
  if (local_id() == 0) {
    const LimbRange range = space->range;
    Rounder rounder = start_rounding();
    ROLLED for (uint limb = range.first; limb < range.end; ++limb)
      feed(&rounder, FIRST_LIMB + limb, space->limbs[limb]);
    *result_at(op, 0) =
        nonfinite != 0 ? result_from_nonfinite(nonfinite) : rounded(rounder, FIRST_LIMB + range.end);
    sums->nonfinite = 0;
  }
}
#endif
