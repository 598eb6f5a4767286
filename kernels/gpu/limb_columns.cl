#pragma once
// Each work-item adds its terms to its own column of limbs in local memory: no atomics, no bank conflicts,
// and the same speed whatever the exponents. A double has too many limbs for that, so there the column
// covers those around the work-item's first terms, and terms beyond it go to the group's row by atomics.
#include "blocks/exact_total.cl"
#include "blocks/sizes.cl"
#include "platform/warp.cl"

#define COLUMN (LIMBS < 10 ? LIMBS : 10)
#define WINDOWED (COLUMN < LIMBS)
#define UNPLACED 0x40000000u
// A term adds under 2^55 to a limb.
#define TILES_PER_CARRY (128 / ITEMS)

typedef struct {
  local long* limbs;
  uint first_limb;
  uint tiles;
  uint nonfinite;
} Column;

INLINE local long* limb_of(Column column, uint k) { return column.limbs + k * GROUP; }

INLINE void add_to_column(Column column, term_t x) {
  const uint place = term_place(x);
  // Only a zero can lie outside the column here, and it may go anywhere.
  local long* limb =
      limb_of(column, WINDOWED ? min(place / 32 - column.first_limb, COLUMN - 3u) : place / 32 - FIRST_LIMB);
  const term_signed value = term_significand(x);
#if TERM_DIGITS <= 24
  limb[0] += (long)((ulong)(long)value << place % 32);
#else
  limb[0] += (uint)value << place % 32;
  limb[GROUP] += value >> (32 - place % 32);
#endif
}

INLINE bool is_beyond(Column column, term_t x) {
  return (term_place(x) / 32 - column.first_limb > COLUMN - 3) & (term_magnitude(x) != 0);
}

// Sends the items that lie beyond the column to the group's row, and makes them zero.
INLINE void take_far_terms(Column* column, uint largest, term_t* x, local GroupSum* sum) {
  if (UNLIKELY(column->first_limb == UNPLACED) && largest != 0) {
    column->first_limb = clamp((int)(place_of_size(largest) / 32) - COLUMN / 2, 0, LIMBS - COLUMN);
  }
  bool any_far = false;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) any_far |= is_beyond(*column, x[k]);
  if (!UNLIKELY(any_far)) return;
  ROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (is_beyond(*column, term_item(x, k))) add_digits(sum, digits_of_term(term_item(x, k)));
  }
  UNROLLED for (uint k = 0; k < ITEMS; ++k) x[k] = is_beyond(*column, x[k]) ? 0 : x[k];
}

INLINE void carry_column(Column column) {
  long carry = 0;
  UNROLLED for (uint k = 0; k < COLUMN - 1; ++k) {
    const long value = *limb_of(column, k) + carry;
    *limb_of(column, k) = (int)value;
    carry = (value - (int)value) >> 32;
  }
  *limb_of(column, COLUMN - 1) += carry;
}

INLINE void empty_column(Column column, local GroupSum* sum) {
  const uint first = WINDOWED ? warp_min(column.first_limb) : FIRST_LIMB;
  const uint last = WINDOWED ? warp_max(column.first_limb != UNPLACED ? column.first_limb : 0) : FIRST_LIMB;
  for (uint limb = first; limb < last + COLUMN; ++limb) {
    const uint k = limb - column.first_limb;
    const long own = k < COLUMN ? *limb_of(column, k) : 0;
    if (warp_any(own != 0)) {
      const long total = warp_sum(own);
      if (lane_id() == 0) add_to_local(&sum->limbs[limb - FIRST_LIMB], total);
    }
  }
}

// `columns` has COLUMN limbs for each work-item. Ends with a barrier.
INLINE Column open_column(local long* columns, local GroupSum* sum) {
  const Column column = {columns + local_id(), WINDOWED ? UNPLACED : FIRST_LIMB, 0, 0};
  UNROLLED for (uint k = 0; k < COLUMN; ++k) *limb_of(column, k) = 0;
  clear_group_sum(sum);
  local_barrier();
  return column;
}

// `largest` is the Sizes' of this work-item's terms so far, these included.
INLINE void add_tile_to_column(Column* column, uint largest, term_t* x, local GroupSum* sum) {
  // What a nonfinite term adds to the limbs does not matter: the flags decide the result.
  if (UNLIKELY(place_of_size(largest) > TERM_HIGHEST)) {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) column->nonfinite |= term_nonfinite(x[k]);
  }
  if (WINDOWED) take_far_terms(column, largest, x, sum);
  UNROLLED for (uint k = 0; k < ITEMS; ++k) add_to_column(*column, x[k]);
  if (++column->tiles % TILES_PER_CARRY == 0) carry_column(*column);
}

INLINE void close_column(Column column, local GroupSum* sum) {
  carry_column(column);
  empty_column(column, sum);
  if (column.nonfinite != 0) atomic_or(&sum->nonfinite, column.nonfinite);
}
