// A radix sort's pass in which a group puts a tile in digit order in local memory, so that each digit's
// keys are written as one run. Neighbouring tiles run together, and their runs meet in the cache.
#include "sort/gpu/census.cl"
#include "sort/gpu/count.cl"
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

#define DIGITS_EACH ((DIGITS + GROUP - 1) / GROUP)
#define OVER_OWN_DIGITS UNROLLED for (uint k = 0; k < DIGITS_EACH && local_id() < DIGITS; ++k)
INLINE uint own_digit(uint k, uint flip) { return (local_id() * DIGITS_EACH + k) % DIGITS ^ flip; }

// One scan serves two counts: a tile's in these low bits, and the whole input's above them.
#define PLACE_BITS 16

// Turns the teams' counts into cursors, and fills in the shifts as if this were the first tile. `own` gets the tile's
// counts of this work-item's digits. Returns both counts of keys.
INLINE ulong lay_out_tile(Census census, uint flip, uint* own, local SortSpace* space) {
  ulong counts[DIGITS_EACH];
  OVER_OWN_DIGITS counts[k] = (ulong)census.totals[own_digit(k, flip)] << PLACE_BITS;
  local_barrier();

  ulong share = 0;
  OVER_OWN_DIGITS {
    own[k] = 0;
    UNROLLED for (uint t = 0; t < TEAMS; ++t) own[k] += space->teams[t].cursors[own_digit(k, flip)];
    post_count(census, own_digit(k, flip), own[k]);
    counts[k] += own[k];
    share += counts[k];
  }
  ulong total;
  ulong before = group_exclusive_scan(share, &total, &space->tile.scan);
  OVER_OWN_DIGITS {
    const uint digit = own_digit(k, flip);
    uint place = (ushort)before;
    space->shifts[digit] = (Slot)(before >> PLACE_BITS) - place;
    UNROLLED for (uint t = 0; t < TEAMS; ++t) {
      const uint count = space->teams[t].cursors[digit];
      space->teams[t].cursors[digit] = place;
      place += count;
    }
    before += counts[k];
  }
  local_barrier();
  return total;
}

// Loads those of this work-item's items of the tile that have a bit in `wanted`, and notes which are absent.
#define LOAD_ITEMS(load, op, wanted, items, absent)                          \
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {                                \
    const ulong i = (ulong)group_id() * TILE + key_offset(0) + k * TEAM;     \
    if (has_bit(wanted, k)) absent |= (uint)!load(op, i, items + k) << k;    \
  }

// Returns a bit for each that is present. Those past the end are 0.
INLINE uint load_keys(const Operands* op, Pass pass, term_t* keys) {
  const uint size = min(sub_sat(pass.length, (ulong)group_id() * TILE), (ulong)TILE);
  const uint count = min((sub_sat(size, key_offset(0)) + TEAM - 1) / TEAM, (uint)ITEMS);
  const uint within = (1ul << count) - 1;
  uint absent = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) keys[k] = 0;
  if (pass.is_first) {
    LOAD_ITEMS(term_load, op, within, keys, absent)
  } else {
    LOAD_ITEMS(moved_keys_load, op, within, keys, absent)
  }
  return within & ~absent;
}

// Also notes their places, two to a word.
INLINE void place_keys(const term_t* keys, uint present, uint byte, uint* places, local SortSpace* space) {
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = take_place(&space->teams[team_id()], digit_again(keys[k], byte), has_bit(present, k));
    if (has_bit(present, k)) space->tile.keys[place] = keys[k];
    places[k / 2] |= place << k % 2 * PLACE_BITS;
  }
}

// Writes the `count` keys that are in place, and notes their digits, four to a word.
INLINE void write_keys(const Operands* op, uint count, uint byte, uint* digits, local SortSpace* space) {
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = k * GROUP + local_id();
    const term_t key = space->tile.keys[place];
    const uint digit = digit_of(key, byte);
    const Slot slot = space->shifts[digit] + place;
    if (place < count) sorted_keys_store(op, slot, key);
    digits[k / 4] |= digit << k % 4 * DIGIT_BITS;
  }
}

#if WITH_VALUES
INLINE void load_values(const Operands* op, Pass pass, uint present, value_t* values) {
  uint unused = 0;
  if (pass.is_first) {
    LOAD_ITEMS(value_load, op, present, values, unused)
  } else {
    LOAD_ITEMS(moved_values_load, op, present, values, unused)
  }
}

// Sends them the way that their keys went.
INLINE void write_values(const Operands* op, const value_t* values, uint count, uint present, const uint* places,
                         const uint* digits, local SortSpace* space) {
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (has_bit(present, k)) space->tile.values[places[k / 2] >> k % 2 * PLACE_BITS & 0xffff] = values[k];
  }
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint place = k * GROUP + local_id();
    const Slot slot = space->shifts[(digits[k / 4] >> k % 4 * DIGIT_BITS) % DIGITS] + place;
    const value_t value = space->tile.values[place];
    if (place < count) sorted_values_store(op, slot, value);
  }
}
#endif

// Asks for a later tile's keys, and for this one's values.
INLINE void look_ahead(const Operands* op, Pass pass, ulong n, uint ahead) {
  const ulong start = (ulong)group_id() * TILE;
  pass.is_first ? term_prefetch_tile(op, start + ahead, n) : moved_keys_prefetch_tile(op, start + ahead, n);
#if WITH_VALUES
  pass.is_first ? value_prefetch_tile(op, start, n) : moved_values_prefetch_tile(op, start, n);
#endif
}

KERNEL move_by_digit(PASS_PARAMETERS, const global Slot* totals, uint ahead) {
  Operands op = OPERANDS;
  local SortSpace space;
  const Pass pass = find_pass(&op, sort, present, *varying);
  RETURN_IF_IDLE(pass.is_idle);
  const Census census = census_of(sort, pass, totals, counts, of_tiles);

  // Count the tile's digits, and tell the later tiles.
  term_t keys[ITEMS];
  const uint loaded = load_keys(&op, pass, keys);
  look_ahead(&op, pass, sort.n, ahead);
  clear_teams(space.teams);
  local_barrier();
  count_keys(keys, loaded, pass.byte, space.teams[team_id()].cursors);
  uint own[DIGITS_EACH];
  const ulong both_counts = lay_out_tile(census, pass.flip, own, &space);
  if (pass.is_first && group_id() == 0 && local_id() == 0) *present = both_counts >> PLACE_BITS;

  // Put the keys in order, by when the earlier tiles have told theirs.
  uint places[(ITEMS + 1) / 2] = {0};
  place_keys(keys, loaded, pass.byte, places, &space);
#if WITH_VALUES
  value_t values[ITEMS];
  load_values(&op, pass, loaded, values);
#endif
  OVER_OWN_DIGITS {
    const uint digit = own_digit(k, pass.flip);
    space.shifts[digit] += count_earlier(census, digit, own[k]);
  }
  local_barrier();

  const uint count = (ushort)both_counts;
  uint digits[(ITEMS + 3) / 4] = {0};
  write_keys(&op, count, pass.byte, digits, &space);
#if WITH_VALUES
  write_values(&op, values, count, loaded, places, digits, &space);
#endif
}
