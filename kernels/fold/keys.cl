// Cuts between neighbours whose keys, the input `cut`, differ.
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
  const bool present = i < job->n && cut_load(op, i, key);
  *key = canonical_key(*key);
  return present;
}

// `slot` segments came before this one.
INLINE void close_segment(const Operands* op, const Job* job, ulong slot, cut_t key, result_t y) {
#if !IS_SCAN
  if (slot >= job->slots) return;
  keys_store(op, slot, key);
  result_store(op, slot, y);
#endif
}

// For an element that is not the input's last.
INLINE bool is_inner_tail(const Operands* op, ulong i) {
  cut_t key, next;
  const bool has_key = cut_load(op, i, &key);
  const bool has_next = cut_load(op, i + 1, &next);
  return has_key & (!has_next | (canonical_key(key) != canonical_key(next)));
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

// As walk_chunk, with a branch for each key.
INLINE ulong walk_each(const Operands* op, const Job* job, ulong i, ulong end, Total* total, ulong slot) {
  cut_t key;
  bool has_key = load_key(op, job, i, &key);
  for (; i < end; ++i) {
    cut_t next;
    const bool has_next = load_key(op, job, i + 1, &next);
    if (KEYS_MAY_BE_ABSENT && !has_key) {
      if (IS_SCAN) result_store(op, i, current_result(total, job->base));
    } else {
      take_element(op, job, total, i, IS_SCAN);
      if (UNLIKELY(!has_next || next != key)) {
        close_segment(op, job, slot++, key, current_result(total, job->base));
        start_total(total);
      }
    }
    key = next;
    has_key = has_next;
  }
  return slot;
}

#define KEY_BLOCK 32

// Whether a block and the element after it lie in one run. This vectorises, and so may the block's total.
INLINE bool is_within_run(const Operands* op, ulong i) {
  cut_t first;
  uint breaks = !cut_load(op, i, &first);
  for (uint k = 1; k <= KEY_BLOCK; ++k) {
    cut_t key;
    breaks |= !cut_load(op, i + k, &key);
    breaks |= key != first;
  }
  return breaks == 0;
}

// See fold/whole.cl.
INLINE ulong walk_chunk(const Operands* op, const Job* job, ulong i, ulong end, Total* total, ulong slot) {
  for (; i < end; i += KEY_BLOCK) {
    if (!IN_LIMBS && i + KEY_BLOCK < end && is_within_run(op, i)) {
      for (uint k = 0; k < KEY_BLOCK; ++k) take_element(op, job, total, i + k, IS_SCAN);
    } else {
      slot = walk_each(op, job, i, min(i + KEY_BLOCK, end), total, slot);
    }
  }
  return slot;
}

// A bit for each of this work-item's items that is a tail. `has_key` gets one for each that has a key.
INLINE uint mark_tails(const Operands* op, const Job* job, ulong start, uint* has_key) {
  cut_t keys[ITEMS];
  *has_key = cut_load_tile(op, start, job->n, keys);
  uint tails = 0;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    cut_t next;
    const bool has_next = load_key(op, job, start + item_offset(row * PACKET) + PACKET, &next);
    uint differs = 0;
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const cut_t following = k + 1 < PACKET ? canonical_key(keys[row * PACKET + k + 1]) : next;
      differs |= (uint)(canonical_key(keys[row * PACKET + k]) != following) << k;
    }
    const uint own = *has_key >> row * PACKET & WHOLE_PACKET;
    const uint followed = own >> 1 | (uint)has_next << (PACKET - 1);
    tails |= (own & (differs | ~followed)) << row * PACKET;
  }
  return tails;
}
