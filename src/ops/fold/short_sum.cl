// The exact sum of a short array in one launch, for NVIDIA GPUs with fast doubles. It is never in doubt, which
// spares the launch that would redo it, and a short call takes little more than its launches.
//
// Each term is split without error among a few doubles, whose size pins the place of their last bit (Demmel
// and Nguyen's binned sums). A warp moves them to suit its terms; terms that are still out of reach go to the
// group's row of limbs by atomics.
#include "exact/rounder.cl"
#include "exact/sizes.cl"
#include "platform/atomics.cl"
#include "platform/warp.cl"

// In global memory it is all zeros before and after a call.
typedef struct {
  uint ticket;
  uint nonfinite;
  long limbs[LIMBS];
} GroupSum;

INLINE void add_digits(local GroupSum* sum, Digits cut) {
  UNROLLED for (uint d = 0; d < 3; ++d) {
    if (cut.digits[d] != 0) add_to_local(&sum->limbs[cut.limb + d - FIRST_LIMB], cut.digits[d]);
  }
}

#define LEVELS (TERM_SIZE == 8 ? 3 : 2)
#define LEVEL_PLACES 40
// The other 11 places of a double take the carries of this many tiles.
#define TILES_PER_FLUSH (2048 / ITEMS)
#define HEADROOM 4

typedef struct {
  double levels[LEVELS];
  // Terms lie below this place. It is the same throughout the warp.
  int top;
} Splits;

INLINE int unit_place(int top, int level) { return top - LEVEL_PLACES * (level + 1); }

// 1.5 * 2^52 units.
INLINE long empty_level(int top, int level) {
  return (long)(unit_place(top, level) + 52 + 1023 - UNIT_PLACE) << 52 | 1l << 51;
}

INLINE void place_splits(Splits* splits, int top) {
  splits->top = clamp(top, UNIT_PLACE - 1074 + LEVELS * LEVEL_PLACES,
                      min(TERM_HIGHEST + TERM_DIGITS, UNIT_PLACE + 1000));
  UNROLLED for (int level = 0; level < LEVELS; ++level) {
    splits->levels[level] = as_double(empty_level(splits->top, level));
  }
}

INLINE void flush(const Splits* splits, local GroupSum* sum) {
  long own = 0;
  UNROLLED for (int level = 0; level < LEVELS; ++level) {
    const long units = warp_sum(as_long(splits->levels[level]) - empty_level(splits->top, level));
    if (level == lane_id()) own = units;
  }
  if (own != 0) add_digits(sum, digits_of_signed(own, unit_place(splits->top, lane_id())));
}

INLINE bool reaches(const Splits* splits, Sizes sizes) {
  return (int)place_of_size(sizes.largest) + TERM_DIGITS <= splits->top &&
         (int)place_of_size(sizes.smallest) >= unit_place(splits->top, LEVELS - 1);
}

INLINE bool reaches_term(const Splits* splits, term_t x) {
  Sizes sizes = no_sizes();
  include_size(&sizes, x);
  return reaches(splits, sizes);
}

// Sends the items that are out of reach to the group's row, and makes them zero.
INLINE void take_far_terms(const Splits* splits, term_t* x, local GroupSum* sum) {
  uint far = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) far |= (uint)!reaches_term(splits, x[k]) << k;
  for (uint left = far; left != 0; left &= left - 1) {
    const term_t term = term_item(x, lowest_bit(left));
    if (term_nonfinite(term) != 0) {
      atomic_or(&sum->nonfinite, term_nonfinite(term));
    } else {
      add_digits(sum, digits_of_term(term));
    }
  }
  UNROLLED for (uint k = 0; k < ITEMS; ++k) x[k] = has_bit(far, k) ? 0 : x[k];
}

INLINE void add_term(Splits* splits, double rest) {
  UNROLLED for (int level = 0; level < LEVELS; ++level) {
    const double before = splits->levels[level];
    splits->levels[level] = before + rest;
    rest -= splits->levels[level] - before;
  }
}

// For the last group, once the others have added theirs to `total`.
INLINE void round_total(const Operands* op, global GroupSum* total, local GroupSum* sum, local LimbRange* range) {
  const uint nonfinite = local_id() == 0 ? total->nonfinite : 0;
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) {
    if ((sum->limbs[limb] = total->limbs[limb]) == 0) continue;
    total->limbs[limb] = 0;
    atomic_min(&range->first, limb);
    atomic_max(&range->end, limb + 1);
  }
  local_barrier();
  if (local_id() != 0) return;
  Rounder rounder = start_rounding();
  ROLLED for (uint limb = range->first; limb < range->end; ++limb) {
    feed(&rounder, FIRST_LIMB + limb, sum->limbs[limb]);
  }
  result_store(op, 0, nonfinite != 0 ? result_from_nonfinite(nonfinite) : rounded(rounder, FIRST_LIMB + range->end));
  total->nonfinite = 0;
}

KERNEL short_sum(OPERAND_PARAMETERS, ulong n, global GroupSum* total) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  local LimbRange range;
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) sum.limbs[limb] = 0;
  if (local_id() == 0) {
    sum.nonfinite = 0;
    range = no_limbs();
  }
  local_barrier();

  Splits splits;
  place_splits(&splits, UNIT_PLACE + 2 * HEADROOM);
  uint added = 0;
  for (ulong start = (ulong)group_id() * TILE; start < n; start += (ulong)group_count() * TILE) {
    term_t x[ITEMS];
    term_load_tile(&op, start, n, x);
    Sizes sizes = no_sizes();
    UNROLLED for (uint k = 0; k < ITEMS; ++k) include_size(&sizes, x[k]);
    if (UNLIKELY(warp_any(!reaches(&splits, sizes)) || ++added == TILES_PER_FLUSH)) {
      flush(&splits, &sum);
      place_splits(&splits, place_of_size(warp_max(sizes.largest)) + TERM_DIGITS + HEADROOM);
      added = 0;
      if (!reaches(&splits, sizes)) take_far_terms(&splits, x, &sum);
    }
    UNROLLED for (uint k = 0; k < ITEMS; ++k) add_term(&splits, term_decode(x[k]));
  }
  flush(&splits, &sum);
  local_barrier();

  // So few terms leave every limb far from overflow.
  ROLLED for (uint limb = local_id(); limb < LIMBS; limb += GROUP) {
    if (sum.limbs[limb] != 0) add_to_global(&total->limbs[limb], sum.limbs[limb]);
  }
  if (local_id() == 0 && sum.nonfinite != 0) atomic_or(&total->nonfinite, sum.nonfinite);
  if (is_last_group(&total->ticket, &sum.ticket)) round_total(&op, total, &sum, &range);
}
