// Cuts between neighbours whose keys, the input `cut`, differ. An element without a key belongs to no run.
#include "fold/job.cl"

// Equal keys become the same bits: there is one zero and one NaN.
INLINE cut_t canonical_key(cut_t key) {
#if CUT_IS_FLOAT
  return cut_unsigned(key) == 0 ? 0 : (cut_unsigned(key) > CUT_INFINITY ? CUT_NAN : key);
#else
  return key;
#endif
}

INLINE bool load_key(const Operands* op, const Job* job, ulong i, cut_t* key) {
  *key = 0;
  const bool present = i < job->extent.n && cut_load(op, i, key);
  *key = canonical_key(*key);
  return present;
}

#if COUNTS_TAILS
INLINE void store_key(const Operands* op, ulong slot, ulong i) {
  cut_t key;
  cut_load(op, i, &key);
  keys_store(op, slot, canonical_key(key));
}
#endif

#if ON_CPU
#define KEY_BLOCK 32
#define WHOLE_BLOCK _Pragma("clang loop vectorize_width(8) interleave_count(4)")

// For an element that is not the input's last.
INLINE bool is_inner_tail(const Operands* op, ulong i) {
  cut_t key, next;
  const bool has_key = cut_load(op, i, &key);
  const bool has_next = cut_load(op, i + 1, &next);
  return has_key & (!has_next | (canonical_key(key) != canonical_key(next)));
}

// A bit for each tail among `count` elements, up to KEY_BLOCK.
INLINE uint tails_of_block(const Operands* op, const Job* job, ulong i, uint count) {
  uint tails = 0;
#if CUT_IS_ARRAY
  // LLVM 15 aborts on some fused inputs that are forced into vectors.
  if (count == KEY_BLOCK && i + KEY_BLOCK < job->extent.n) {
    WHOLE_BLOCK for (uint k = 0; k < KEY_BLOCK; ++k) tails |= (uint)is_inner_tail(op, i + k) << k;
    return tails;
  }
#endif
  ROLLED for (uint k = 0; k < count; ++k) {
    cut_t key;
    tails |= (uint)(i + k + 1 < job->extent.n ? is_inner_tail(op, i + k) : cut_load(op, i + k, &key)) << k;
  }
  return tails;
}

// For a chunk that is not the last.
INLINE Outline outline_of(const Operands* op, const Job* job, ulong start, ulong end) {
  ulong open = end;
  for (cut_t key; open > start && cut_load(op, open - 1, &key) && !is_inner_tail(op, open - 1);) --open;
  if (!COUNTS_TAILS) return (Outline){open > start, open};
  uint tails = 0;
  for (ulong i = start; i < open; ++i) tails += is_inner_tail(op, i);
  return (Outline){tails, open};
}

// As take_run, for elements with no tail before the last. Any without a key come first.
INLINE void take_keyed(const Operands* op, const Job* job, total_t* total, ulong i, ulong end) {
  for (cut_t key; KEYS_MAY_BE_ABSENT && i < end && !cut_load(op, i, &key); ++i) {
    result_t y;
    total_result(total, &y);
    if (IS_SCAN && job->writes) result_store(op, i, y);
  }
  take_run(op, job, total, i, end);
}

#if COUNTS_TAILS && CUT_IS_ARRAY && TERM_IS_ARRAY && !defined(TOTAL_HAS_PARTS)
// Writes a block in which each element is a run of its own, without a branch for each.
INLINE bool close_each(const Operands* op, const Job* job, ulong i, ulong slot) {
  if (slot + KEY_BLOCK > job->extent.slots) return false;
  cut_t keys[KEY_BLOCK];
  result_t results[KEY_BLOCK];
  for (uint k = 0; k < KEY_BLOCK; ++k) {
    cut_load(op, i + k, keys + k);
#if IS_SUM && MAY_DOUBT && TERM_SIZE == RESULT_SIZE
    term_t x;
    term_load(op, i + k, &x);
    results[k] = term_unsigned(x) == 0 ? 0 : (term_unsigned(x) > TERM_INFINITY ? TERM_NAN : x);
#else
    total_t total;
    total_clear(&total);
    total_add_element(op, &total, i + k, 0);
    if (!total_result(&total, results + k)) doubt_position(job, i + k);
#endif
  }
  for (uint k = 0; k < KEY_BLOCK; ++k) keys_store(op, slot + k, canonical_key(keys[k]));
  for (uint k = 0; k < KEY_BLOCK; ++k) result_store(op, slot + k, results[k]);
  return true;
}
#else
INLINE bool close_each(const Operands* op, const Job* job, ulong i, ulong slot) { return false; }
#endif

// See fold/rows.cl.
INLINE void walk_chunk(const Operands* op, const Job* job, ulong i, ulong end, Stretch* carry) {
  const ulong start = i;
  ulong block = i;
  for (uint tails = 0; i < end;) {
    for (; tails == 0 && block < end; block += KEY_BLOCK) {
      tails = tails_of_block(op, job, block, min(end - block, (ulong)KEY_BLOCK));
      if (tails == UINT_MAX && i == block && i != start && close_each(op, job, i, carry->tails)) {
        tails = 0;
        i += KEY_BLOCK;
        carry->tails += KEY_BLOCK;
      }
    }
    const ulong stop = tails != 0 ? block - KEY_BLOCK + lowest_bit(tails) + 1 : end;
    const bool is_skipped = skip_if_settled(job, &carry->open, i, stop);
    if (!is_skipped) take_keyed(op, job, &carry->open, i, stop);
    i = stop;
    if (tails == 0) break;
#if COUNTS_TAILS
    if (carry->tails < job->extent.slots) store_key(op, carry->tails, i - 1);
#endif
    if (!is_skipped) close_segment(op, job, &carry->open, i - 1, carry->tails);
    ++carry->tails;
    tails &= tails - 1;
  }
}
#else
// The keys must be read in any case.
INLINE Outline outline_of(const Operands* op, const Job* job, ulong start, ulong end) {
  return (Outline){0, start};
}

// The tails of each packet.
typedef struct __attribute__((aligned(16))) {
  ushort packets[ROWS * GROUP];
} Marks;

// See fold/rows.cl.
INLINE uint find_tails(const Operands* op, const Job* job, ulong start, local Marks* marks, uint* present) {
  cut_t keys[ITEMS];
  const uint has_key = cut_load_tile(op, start, job->extent.n, keys);
  if (KEYS_MAY_BE_ABSENT) *present &= has_key;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const uint offset = item_offset(row * PACKET);
    cut_t next;
    const bool has_next = load_key(op, job, start + offset + PACKET, &next);
    uint differs = 0;
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const cut_t following = k + 1 < PACKET ? canonical_key(keys[row * PACKET + k + 1]) : next;
      differs |= (uint)(canonical_key(keys[row * PACKET + k]) != following) << k;
    }
    const uint own = has_key >> row * PACKET & WHOLE_PACKET;
    marks->packets[row * GROUP + local_id()] = own & (differs | ~(own >> 1 | (uint)has_next << (PACKET - 1)));
  }
  local_barrier();
  uint tails = 0;
  UNROLLED for (uint row = 0; row < ROWS; ++row) tails |= marks->packets[local_id() * ROWS + row] << row * PACKET;
  return tails;
}

#include "fold/tile.cl"

#if !IS_SCAN
// A work-item loads this many keys at once.
#define BATCH (ITEMS < 8 ? ITEMS : 8)

INLINE void write_results(const Operands* op, const Job* job, ulong start, ulong slot, uint count,
                          const local TileSpace* space) {
  const uint room = min((ulong)count, sub_sat(job->extent.slots, slot));
  // With few tails, each work-item writes its own. With many, neighbours take neighbouring positions.
  if (count <= (ITEMS + 7) / 8 * GROUP) {
    uint2 run = space->runs[local_id()];
    for (; run.x != 0 && run.y < room; run.x &= run.x - 1) {
      const uint tail = local_id() * ITEMS + lowest_bit(run.x);
      store_key(op, slot + run.y, start + tail);
      result_store(op, slot + run.y++, result_in_tile(space, tail));
    }
    return;
  }
  ROLLED for (uint first = local_id(); first < TILE; first += BATCH * GROUP) {
    cut_t keys[BATCH];
    uint ranks[BATCH];
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      const uint offset = first + b * GROUP;
      const uint2 run = space->runs[offset / ITEMS];
      ranks[b] = has_bit(run.x, offset % ITEMS) ? run.y + popcount(run.x & ~(~0u << offset % ITEMS)) : room;
      if (ranks[b] < room) cut_load(op, start + offset, keys + b);
    }
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      if (ranks[b] >= room) continue;
      keys_store(op, slot + ranks[b], canonical_key(keys[b]));
      result_store(op, slot + ranks[b], result_in_tile(space, first + b * GROUP));
    }
  }
}
#endif
#endif
