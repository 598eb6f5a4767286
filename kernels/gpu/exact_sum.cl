// Each work-item adds its terms to its own column of limbs in local memory: no atomics, no bank conflicts,
// and the same speed whatever the exponents. A double has too many limbs for that, so there the column
// covers those around the work-item's first term, and terms beyond it go to the group's row by atomics.
#include "blocks/exact_total.cl"
#include "platform/warp.cl"

#define COLUMN (LIMBS < 10 ? LIMBS : 10)
#define WINDOWED (COLUMN < LIMBS)
#define UNPLACED 0x40000000u
// A term adds under 2^55 to a limb.
#define TILES_PER_CARRY (128 / ITEMS)

typedef struct {
  local long* limbs;
  uint first_limb;
} Column;

INLINE local long* limb_of(Column column, uint k) { return column.limbs + k * GROUP; }

INLINE void add_term(Column* column, term_t x, local GroupSum* sum) {
  const uint place = term_place(x);
#if TERM_DIGITS <= 24
  const int value = term_negative(x) ? -(int)term_magnitude(x) : (int)term_magnitude(x);
  *limb_of(*column, place / 32 - FIRST_LIMB) += (long)((ulong)(long)value << place % 32);
#else
  const ulong magnitude = term_magnitude(x);
  if (WINDOWED && UNLIKELY(place / 32 - column->first_limb > COLUMN - 3)) {
    if (magnitude == 0) return;
    if (column->first_limb != UNPLACED) {
      if (place <= TERM_HIGHEST) add_digits(sum, digits_of_term(x));
      return;
    }
    column->first_limb = clamp((int)(place / 32) - (COLUMN - 2) / 2, 0, LIMBS - COLUMN);
    if (place > TERM_HIGHEST) return;
  }
  const long low = (uint)magnitude << place % 32;
  const long high = magnitude >> (32 - place % 32);
  local long* limb = limb_of(*column, place / 32 - column->first_limb);
  limb[0] += term_negative(x) ? -low : low;
  limb[GROUP] += term_negative(x) ? -high : high;
#endif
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

// Places are read off the terms' top words, where doubling drops the sign and zero wraps to the top.
typedef struct {
  uint smallest;
  uint largest;
} Sizes;

INLINE void include_size(Sizes* sizes, term_t x) {
#if TERM_IS_FLOAT
  const uint top = TERM_SIZE == 8 ? (uint)((ulong)x >> 32) | ((uint)x != 0) : (uint)x << (32 - 8 * TERM_SIZE) % 32;
  sizes->largest = max(sizes->largest, 2 * top);
  if (FOR_SCAN) sizes->smallest = min(sizes->smallest, 2 * top - 1);
#endif
}

INLINE uint place_of_size(uint size) {
#if TERM_IS_FLOAT
  return max(size >> (32 - 8 * TERM_SIZE + TERM_DIGITS), 1u) - 1 + TERM_LOWEST;
#else
  return UNIT_PLACE;
#endif
}

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local long columns[COLUMN * GROUP];
  local GroupSum sum;

  Column column = {columns + local_id(), WINDOWED ? UNPLACED : FIRST_LIMB};
  UNROLLED for (uint k = 0; k < COLUMN; ++k) *limb_of(column, k) = 0;
  clear_group_sum(&sum);
  local_barrier();

  Sizes sizes = {UINT_MAX, 0};
  uint nonfinite = 0;
  uint tiles = 0;
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    term_load_tile(&op, start, end, x);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      include_size(&sizes, x[k]);
      add_term(&column, x[k], &sum);
    }
    // What a nonfinite term adds to the limbs does not matter: the flags decide the result.
    if (UNLIKELY(place_of_size(sizes.largest) > TERM_HIGHEST)) {
      UNROLLED for (uint k = 0; k < ITEMS; ++k) nonfinite |= term_nonfinite(x[k]);
    }
    if (++tiles % TILES_PER_CARRY == 0) carry_column(column);
  }
  carry_column(column);
  empty_column(column, &sum);
  if (nonfinite != 0) atomic_or(&sum.nonfinite, nonfinite);

#if FOR_SCAN
  const uint smallest = warp_min(sizes.smallest);
  const uint largest = warp_max(sizes.largest);
  if (lane_id() == 0 && (largest != 0 || !TERM_IS_FLOAT)) {
    atomic_min(&sum.lowest, place_of_size(smallest));
    atomic_max(&sum.highest, place_of_size(largest));
  }
#endif
  local_barrier();
  hand_in(&sum, sums);

#if NVIDIA && !FOR_SCAN
  local uint drawn;
  local RoundingSpace space;
  if (is_last_group(&sums->ticket, &drawn)) round_sums(&op, sums, &space);
#endif
}
