// A radix sort's pass in which a group puts a tile in digit order in local memory, so that each digit's
// keys are written as one run. Neighbouring tiles run together, and their runs meet in the cache.
#include "sort/gpu/counts.cl"
#include "sort/gpu/ranks.cl"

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
INLINE uint own_digit(uint k, uint flip) { return (local_id() * DIGITS_EACH + k) % DIGITS ^ flip; }

// One scan serves two counts: a tile's in these low bits, and the whole input's above them.
#define PLACE_BITS 16

// Turns the teams' counts into cursors and fills in the shifts. Returns both counts of keys.
INLINE ulong lay_out_tile(Census census, uint flip, local SortSpace* space) {
  ulong counts[DIGITS_EACH];
  Slot earlier_tiles[DIGITS_EACH];
  UNROLLED for (uint k = 0; k < DIGITS_EACH; ++k) {
    const uint digit = own_digit(k, flip);
    counts[k] = (ulong)census.totals[digit] << PLACE_BITS;
    earlier_tiles[k] = census.before_chunk[digit * census.chunks] + census.before_tile[digit];
  }
  local_barrier();

  const bool has_digits = local_id() < DIGITS;
  ulong share = 0;
  UNROLLED for (uint k = 0; k < DIGITS_EACH && has_digits; ++k) {
    uint count = 0;
    UNROLLED for (uint t = 0; t < TEAMS; ++t) count += space->teams[t].cursors[own_digit(k, flip)];
    counts[k] += count;
    share += counts[k];
  }
  ulong total;
  ulong before = group_exclusive_scan(share, &total, &space->tile.scan);
  UNROLLED for (uint k = 0; k < DIGITS_EACH && has_digits; before += counts[k++]) {
    const uint digit = own_digit(k, flip);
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

// Also notes their places, two to a word.
INLINE void place_keys(const term_t* keys, uint present, uint byte, uint* places, local SortSpace* space,
                       bool is_whole) {
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const bool has_key = is_whole || has_bit(present, k);
    const uint place = take_place(&space->teams[team_id()], digit_again(keys[k], byte), has_key, is_whole);
    if (has_key) space->tile.keys[place] = keys[k];
    places[k / 2] |= place << k % 2 * PLACE_BITS;
  }
}

// Writes the `count` keys that are in place, and then sends the values the same way.
INLINE void write_tile(const Operands* op, ulong start, uint count, uint present, const uint* places,
                       uint byte, local SortSpace* space) {
  // Four to a word, to save registers.
  uint digits[(ITEMS + 3) / 4] = {0};
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = k * GROUP + local_id();
    if (count != TILE && place >= count) continue;
    const term_t key = space->tile.keys[place];
    const uint digit = digit_of(key, byte);
    *sorted_keys_at(op, (Slot)(space->shifts[digit] + place)) = key;
    digits[k / 4] |= digit << k % 4 * DIGIT_BITS;
  }

#if WITH_VALUES
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (!has_bit(present, k)) continue;
    value_t value;
    value_load(op, start + key_offset(0) + k * TEAM, &value);
    space->tile.values[places[k / 2] >> k % 2 * PLACE_BITS & 0xffff] = value;
  }
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = k * GROUP + local_id();
    if (count != TILE && place >= count) continue;
    const uint digit = (digits[k / 4] >> k % 4 * DIGIT_BITS) % DIGITS;
    sorted_values_store(op, (Slot)(space->shifts[digit] + place), space->tile.values[place]);
  }
#endif
}

// Moves the `size` elements from `start`, and returns how many keys the whole pass moves.
INLINE ulong move_tile(const Operands* op, ulong start, uint size, uint byte, uint flip, Census census,
                       local SortSpace* space) {
  term_t keys[ITEMS];
  const uint present = load_keys(op, start, size, keys);
  clear_teams(space->teams);
  local_barrier();
  count_keys(keys, present, byte, space->teams[team_id()].cursors);
  const ulong totals = lay_out_tile(census, flip, space);

  uint places[(ITEMS + 1) / 2] = {0};
  const bool is_whole = NVIDIA && !warp_any(present != ALL_ITEMS);
  if (is_whole) {
    place_keys(keys, present, byte, places, space, true);
  } else {
    place_keys(keys, present, byte, places, space, false);
  }
  local_barrier();

  const uint count = (ushort)totals;
  if (NVIDIA && size == TILE && count == TILE) {
    write_tile(op, start, TILE, ALL_ITEMS, places, byte, space);
  } else {
    write_tile(op, start, count, present, places, byte, space);
  }
  return totals >> PLACE_BITS;
}

KERNEL move_by_digit(OPERAND_PARAMETERS, ulong n, const global ulong* remaining, uint byte, uint flip,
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
    total = move_tile(&op, start, TILE, byte, flip, census, &space);
  } else {
    total = move_tile(&op, start, size, byte, flip, census, &space);
  }
  if (moved != 0 && group_id() == 0 && local_id() == 0) *moved = total;
}
