// An exact sum in registers, for GPUs with fast doubles. Each term is split without error among a few
// doubles, whose size pins the place of their last bit (Demmel and Nguyen's binned sums). A warp moves
// them to suit its terms; terms that are still out of reach go to the group's row of limbs by atomics.
#include "blocks/doubt.cl"
#include "gpu/end_exact_sum.cl"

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
    if (level % WARP == lane_id()) own = units;
    // A real warp adds all levels at once, a lane for each.
    if ((WARP == 1 || level == LEVELS - 1) && own != 0) {
      add_digits(sum, digits_of_signed(own, unit_place(splits->top, WARP == 1 ? level : lane_id())));
    }
  }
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

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local SumSpace space;
  if (is_settled(&op)) return;
  local GroupSum* sum = &space.sum;
  clear_group_sum(sum);
  local_barrier();

  Splits splits;
  place_splits(&splits, UNIT_PLACE + 2 * HEADROOM);
  Sizes all_sizes = no_sizes();
  uint added = 0;
  const Tiles tiles = tiles_of_group(FOR_SCAN, chunk, n);
  for (ulong start = tiles.first; start < tiles.end; start += tiles.step) {
    term_t x[ITEMS];
    term_load_tile(&op, start, tiles.end, x);
    Sizes sizes = no_sizes();
    UNROLLED for (uint k = 0; k < ITEMS; ++k) include_size(&sizes, x[k]);
    all_sizes = (Sizes){min(all_sizes.smallest, sizes.smallest), max(all_sizes.largest, sizes.largest)};

    if (UNLIKELY(warp_any(!reaches(&splits, sizes)) || ++added == TILES_PER_FLUSH)) {
      flush(&splits, sum);
      place_splits(&splits, place_of_size(warp_max(sizes.largest)) + TERM_DIGITS + HEADROOM);
      added = 0;
      if (!reaches(&splits, sizes)) take_far_terms(&splits, x, sum);
    }
    UNROLLED for (uint k = 0; k < ITEMS; ++k) add_term(&splits, term_decode(x[k]));
  }
  flush(&splits, sum);
  end_exact_sum(&op, all_sizes, &space, sums);
}
