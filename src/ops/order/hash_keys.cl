// Gives each element of the input `term` the slot of its key in a hash table with linear probing. The table
// holds keys as types/term_order.cl makes them. 0 marks a free slot, so that key has an extra one at the end.
#include "collectives/scan_counts.cl"
#include "order/rows.cl"
#include "platform/atomics.cl"

// src/ops/order/numbering.cpp has the same layout.
typedef struct {
  // Of the keys in the first SAMPLED slots: a count of all would make the insertions take turns.
  uint load;
  uint has_overflowed;
  uint distinct;
} Census;

#define SAMPLED 1024u
#define MAX_PROBES 1024
#define NO_SLOT (~0u)

typedef struct {
  global Key* keys;
  uint bits;
  global Census* census;
} Table;

// A key's probes start at the first slot of a bucket, which a GPU reads whole.
#if MIRROR_BITS || GROUP == 1
#define BUCKET 1
#elif VOLATILE_IS_ATOMIC
#define BUCKET (32 / sizeof(Key))
#else
#define BUCKET 2
#endif

INLINE uint home_of(Key key, uint bits) {
  const uint mixed = TERM_SIZE == 8 ? (key * 0x9e3779b97f4a7c15ul) >> 32 : (uint)key * 0x9e3779b9u;
  return (((mixed ^ mixed >> 15) * 0x85ebca6bu) >> (32 - bits)) / BUCKET * BUCKET;
}

#if TERM_SIZE == 8
typedef ulong2 KeyVector;
#define peek_key peek_long
#define exchange_key atom_cmpxchg
#else
typedef uint4 KeyVector;
#define peek_key peek
#define exchange_key atomic_cmpxchg
#endif

// Returns the key's slot, or gives up if the table is too full. It starts at `slot`, which held `seen`.
INLINE uint insert(Table table, Key key, uint slot, Key seen) {
  const uint size = 1u << table.bits;
  if (key == 0) {
    if (peek_key(table.keys + size) == 0) exchange_key(table.keys + size, 0, 1);
    return size;
  }
  for (uint probe = 1;; ++probe) {
    if (seen == 0) {
      seen = exchange_key(table.keys + slot, 0, key);
      if (seen == 0 && slot < SAMPLED && atomic_inc(&table.census->load) >= min(size, SAMPLED) / 3 * 2) {
        atomic_or(&table.census->has_overflowed, 1u);
      }
    }
    if (seen == 0 || seen == key) return slot;
    if (probe % 8 == 0 && peek(&table.census->has_overflowed)) return NO_SLOT;
    if (probe == MAX_PROBES) break;
    slot = (slot + 1) & (size - 1);
    seen = peek_key(table.keys + slot);
  }
  atomic_or(&table.census->has_overflowed, 1u);
  return NO_SLOT;
}

KERNEL start_census(OPERAND_PARAMETERS, global Census* census) {
  if (local_id() == 0) *census = (Census){0, 0, 0};
}

// Inserts `count` of the `n` keys, drawn with replacement by the SplitMix generator.
KERNEL hash_sample(OPERAND_PARAMETERS, ulong n, ulong count, global Key* keys, uint bits,
                   global Census* census) {
  const Operands op = OPERANDS;
  for (ulong draw = get_global_id(0); draw < count && !peek(&census->has_overflowed);
       draw += get_global_size(0)) {
    ulong mixed = (draw + 1) * 0x9e3779b97f4a7c15ul;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ul;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebul;
    Key key;
    if (!load_key(&op, mul_hi(mixed, n), &key)) continue;
    const uint home = home_of(key, bits);
    insert((Table){keys, bits, census}, key, home, peek_key(keys + home));
  }
}

#if MIRROR_BITS
#define MIRRORED (1 << MIRROR_BITS)

// The key's slot if the group's copy of the table has it.
INLINE uint look_up(const local Key* mirror, Key key) {
  if (key == 0) return mirror[MIRRORED] != 0 ? MIRRORED : NO_SLOT;
  uint slot = home_of(key, MIRROR_BITS);
  Key seen = mirror[slot];
  for (uint probe = 1; seen != key && seen != 0 && probe < MIRRORED; ++probe) {
    slot = (slot + 1) % MIRRORED;
    seen = mirror[slot];
  }
  return seen == key ? slot : NO_SLOT;
}

// For a small table. A group keeps a copy, which it renews after each tile that had a key that it lacked.
KERNEL hash_keys(OPERAND_PARAMETERS, ulong n, ulong chunk, global Key* keys, uint bits,
                 global Census* census) {
  const Operands op = OPERANDS;
  const Table table = {keys, MIRROR_BITS, census};
  local Key mirror[MIRRORED + 1];
  local uint misses;
  local uint stops;
  if (local_id() == 0) misses = 1;
  uint misses_seen = 0;
  const Tiles tiles = tiles_of_group(false, chunk, n);
  ulong start = tiles.first;
  local_barrier();
  do {
    term_t x[ITEMS];
    uint present = term_load_tile(&op, start, tiles.end, x);
    if (misses != misses_seen) {
      for (uint slot = local_id(); slot <= MIRRORED; slot += GROUP) mirror[slot] = peek_key(keys + slot);
      if (local_id() == 0) stops = peek(&census->has_overflowed);
    }
    misses_seen = misses;
    local_barrier();
    const bool is_over = stops != 0;
    slots_t slots[ITEMS];
    uint missing = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const bool is_wanted = has_bit(present, k) && !is_over;
      slots[k] = is_wanted ? look_up(mirror, order_of(x[k])) : NO_SLOT;
      missing |= (uint)(is_wanted && slots[k] == (slots_t)NO_SLOT) << k;
    }
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      slots_store_row(&op, start, tiles.end, row, slots + row * PACKET);
    }
    if (UNLIKELY(missing != 0)) atomic_inc(&misses);
    ROLLED for (; UNLIKELY(missing != 0); missing &= missing - 1) {
      const uint k = lowest_bit(missing);
      const Key key = order_of(term_item(x, k));
      const uint home = home_of(key, MIRROR_BITS);
      slots_store(&op, start + item_offset(k), insert(table, key, home, peek_key(keys + home)));
    }
    local_barrier();
    start = is_over ? tiles.end : start + tiles.step;
  } while (start < tiles.end);
}
#elif GROUP > 1
typedef union {
  Key keys[BUCKET];
  KeyVector vectors[2];
} Bucket;

INLINE Bucket peek_bucket(global Key* first) {
  Bucket bucket;
#if VOLATILE_IS_ATOMIC
  // These may come from the L1 cache, which halves the time for a table that fits in L2. A slot changes only
  // once, so all that can be stale is a 0, and the exchange in insert() then finds the truth.
  UNROLLED for (uint v = 0; v < 2; ++v) bucket.vectors[v] = ((const global KeyVector*)first)[v];
#else
  UNROLLED for (uint k = 0; k < BUCKET; ++k) bucket.keys[k] = peek_key(first + k);
#endif
  return bucket;
}

// The buckets of so many items are under way together.
#define TOGETHER (ITEMS < 4 ? ITEMS : 4)

KERNEL hash_keys(OPERAND_PARAMETERS, ulong n, ulong chunk, global Key* keys, uint bits,
                 global Census* census) {
  const Operands op = OPERANDS;
  const Table table = {keys, bits, census};
  const Tiles tiles = tiles_of_group(false, chunk, n);
  for (ulong start = tiles.first; start < tiles.end && !peek(&census->has_overflowed); start += tiles.step) {
    term_t x[ITEMS];
    const uint present = term_load_tile(&op, start, tiles.end, x);
    slots_t slots[ITEMS];
    UNROLLED for (uint first = 0; first < ITEMS; first += TOGETHER) {
      Key seen[TOGETHER];
      UNROLLED for (uint k = first; k < first + TOGETHER; ++k) {
        const Key key = order_of(x[k]);
        const uint home = home_of(key, bits);
        const Bucket bucket = peek_bucket(keys + home);
        // The first slot that has the key or is free, or else the last.
        uint place = BUCKET - 1;
        Key held = bucket.keys[BUCKET - 1];
        UNROLLED for (int b = BUCKET - 2; b >= 0; --b) {
          const bool stops = (bucket.keys[b] == key) | (bucket.keys[b] == 0);
          place = stops ? b : place;
          held = stops ? bucket.keys[b] : held;
        }
        slots[k] = home + place;
        seen[k - first] = held;
      }
      UNROLLED for (uint k = first; k < first + TOGETHER; ++k) {
        slots[k] = has_bit(present, k) ? insert(table, order_of(x[k]), slots[k], seen[k - first]) : NO_SLOT;
      }
    }
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      slots_store_row(&op, start, tiles.end, row, slots + row * PACKET);
    }
  }
}
#else
#define BLOCK 256
#define AHEAD 24

KERNEL hash_keys(OPERAND_PARAMETERS, ulong n, ulong chunk, global Key* keys, uint bits,
                 global Census* census) {
  const Operands op = OPERANDS;
  const Table table = {keys, bits, census};
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end && !peek(&census->has_overflowed); start += BLOCK) {
    const uint size = min(end - start, (ulong)BLOCK);
    Key block[BLOCK];
    uint homes[BLOCK + AHEAD] = {0};
    VECTORISED for (uint k = 0; k < size; ++k) {
      const bool present = load_key(&op, start + k, block + k);
      homes[k] = present ? home_of(block[k], bits) : NO_SLOT;
    }
    for (uint k = 0; k < AHEAD; ++k) prefetch_line(keys + homes[k]);
    for (uint k = 0; k < size; ++k) {
      prefetch_line(keys + homes[k + AHEAD]);
      uint slot = homes[k];
      if (slot != NO_SLOT) {
        const Key seen = peek_key(keys + slot);
        if (UNLIKELY(seen != block[k] || seen == 0)) slot = insert(table, block[k], slot, seen);
      }
      *slots_at(&op, start + k) = slot;
    }
  }
}
#endif

// Lists the table's keys and their slots, in no order, and puts its zeros back.
KERNEL collect_keys(OPERAND_PARAMETERS, global Key* keys, uint bits, global Census* census,
                    global term_t* found_keys, global uint* found_slots) {
  local GroupScanSpace space;
  local uint first;
  const uint size = 1u << bits;
  Key held[ITEMS];
  uint count = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint slot = group_id() * TILE + k * GROUP + local_id();
    held[k] = slot <= size ? keys[slot] : 0;
    if (held[k] != 0) keys[slot] = 0;
    count += held[k] != 0;
  }
  uint total;
  const uint before = group_exclusive_scan(count, &total, &space);
  if (local_id() == 0) first = atomic_add(&census->distinct, total);
  local_barrier();
  uint next = first + before;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (held[k] == 0) continue;
    const uint slot = group_id() * TILE + k * GROUP + local_id();
    found_keys[next] = term_of_order(slot == size ? 0 : held[k]);
    found_slots[next++] = slot;
  }
}
