// A radix sort's pass in which a group puts a tile in digit order in local memory, so that each digit's
// keys are written as one run. Neighbouring tiles run together, and their runs meet in the cache.
#include "gpu/sort_counts.cl"
#include "gpu/sort_ranks.cl"

typedef struct {
  Team teams[TEAMS];
  // What turns a place in the tile into a slot of the output, for each digit.
  Slot shifts[DIGITS];
  union {
    GroupScanSpace scan;
    term_t keys[TILE];
#if WITH_VALUES
    value_t values[TILE];
#endif
  } tile;
} SortSpace;

// What scan_digits and count_digits found, from this tile's point of view.
typedef struct {
  const global Slot* totals;
  const global Slot* before_chunk;
  uint chunks;
  const global uint* before_tile;
} Census;

#define DIGITS_EACH ((DIGITS + GROUP - 1) / GROUP)
// One scan serves two counts: a tile's in these low bits, and the whole input's above them.
#define PLACE_BITS 16

// Turns the teams' counts into cursors and fills in the shifts. Returns both counts of keys.
INLINE ulong lay_out_tile(Census census, local SortSpace* space) {
  ulong counts[DIGITS_EACH];
  Slot earlier_tiles[DIGITS_EACH];
  UNROLLED for (uint k = 0; k < DIGITS_EACH; ++k) {
    const uint digit = (local_id() * DIGITS_EACH + k) % DIGITS;
    counts[k] = (ulong)census.totals[digit] << PLACE_BITS;
    earlier_tiles[k] = census.before_chunk[digit * census.chunks] + census.before_tile[digit];
  }
  local_barrier();

  const bool has_digits = local_id() < DIGITS;
  ulong share = 0;
  UNROLLED for (uint k = 0; k < DIGITS_EACH && has_digits; ++k) {
    uint count = 0;
    UNROLLED for (uint t = 0; t < TEAMS; ++t) count += space->teams[t].cursors[local_id() * DIGITS_EACH + k];
    counts[k] += count;
    share += counts[k];
  }
  ulong total;
  ulong before = group_exclusive_scan(share, &total, &space->tile.scan);
  UNROLLED for (uint k = 0; k < DIGITS_EACH && has_digits; before += counts[k++]) {
    const uint digit = local_id() * DIGITS_EACH + k;
    uint place = (ushort)before;
    space->shifts[digit] = (Slot)(before >> PLACE_BITS) + earlier_tiles[k] - place;
    UNROLLED for (uint t = 0; t < TEAMS; ++t) {
      const uint count = space->teams[t].cursors[digit];
      space->teams[t].cursors[digit] = place;
      place += count;
    }
  }
  local_barrier();
  return total;
}

// This work-item's keys of the `size` from `start`, and a bit for each that is present.
INLINE uint load_keys(const Operands* op, ulong start, uint size, term_t* keys) {
  uint present = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    keys[k] = 0;
    if (is_within(k, size)) present |= (uint)term_load(op, start + key_offset(0) + k * TEAM, keys + k) << k;
  }
  return present;
}

INLINE void place_keys(const term_t* keys, uint present, uint shift, uint flip, uint* places,
                       local SortSpace* space, bool is_whole) {
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const bool has_key = is_whole || has_bit(present, k);
    places[k] = take_place(&space->teams[team_id()], digit_of(keys[k], shift, flip), has_key, is_whole);
    if (has_key) space->tile.keys[places[k]] = keys[k];
  }
}

// Moves the `size` elements from `start`, and returns how many keys the whole pass moves.
INLINE ulong move_tile(const Operands* op, ulong start, uint size, uint shift, uint flip, Census census,
                       local SortSpace* space) {
  term_t keys[ITEMS];
  const uint present = load_keys(op, start, size, keys);
  clear_teams(space->teams);
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (has_bit(present, k)) atomic_inc(&space->teams[team_id()].cursors[digit_of(keys[k], shift, flip)]);
  }
  const ulong totals = lay_out_tile(census, space);

  uint places[ITEMS];
  const bool is_whole = NVIDIA && !warp_any(present != ~0u >> (32 - ITEMS));
  if (is_whole) {
    place_keys(keys, present, unshared(shift), flip, places, space, true);
  } else {
    place_keys(keys, present, unshared(shift), flip, places, space, false);
  }
  local_barrier();

  const uint count = (ushort)totals;
  // Four to a word, to save registers.
  uint digits[(ITEMS + 3) / 4] = {0};
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = k * GROUP + local_id();
    const term_t key = space->tile.keys[place];
    const uint digit = digit_of(key, shift, flip);
    const Slot slot = space->shifts[digit] + place;
    if (place < count) *sorted_keys_at(op, slot) = key;
    digits[k / 4] |= digit << k % 4 * DIGIT_BITS;
  }

#if WITH_VALUES
  UNROLLED for (uint k = 0; k < (ITEMS + 3) / 4; ++k) digits[k] = unshared(digits[k]);
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    value_t value;
    if (is_within(k, size)) value_load(op, start + key_offset(0) + k * TEAM, &value);
    if (has_bit(present, k)) space->tile.values[places[k]] = value;
  }
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = k * GROUP + local_id();
    const Slot slot = space->shifts[(digits[k / 4] >> k % 4 * DIGIT_BITS) % DIGITS] + place;
    const value_t value = space->tile.values[place];
    if (place < count) *sorted_values_at(op, slot) = value;
  }
#endif
  return totals >> PLACE_BITS;
}

KERNEL move_by_digit(OPERAND_PARAMETERS, ulong n, const global ulong* remaining, uint shift, uint flip,
                     uint tiles_per_chunk, uint chunks, const global Slot* counts, const global Slot* totals,
                     global ulong* moved, const global uint* before_tiles, uint ahead) {
  const Operands op = OPERANDS;
  local SortSpace space;
  const ulong start = (ulong)group_id() * TILE;
  const Census census = {totals, counts + group_id() / tiles_per_chunk, chunks,
                         before_tiles + (ulong)group_id() * DIGITS};
  const uint size = min(sub_sat(length_of_pass(n, remaining), start), (ulong)TILE);
  if (ahead != 0) term_prefetch_tile(&op, start + ahead, n);
#if WITH_VALUES
  value_prefetch_tile(&op, start, n);
#endif

  // NVIDIA's path gets a copy without bounds checks. Other compilers are slow over branches with barriers.
  ulong total;
  if (NVIDIA && size == TILE) {
    total = move_tile(&op, start, TILE, shift, flip, census, &space);
  } else {
    total = move_tile(&op, start, size, shift, flip, census, &space);
  }
  if (moved != 0 && group_id() == 0 && local_id() == 0) *moved = total;
  for (ulong slot = max(start, total) + local_id(); slot < min(start + TILE, n); slot += GROUP) {
    clear_slot(&op, slot);
  }
}
