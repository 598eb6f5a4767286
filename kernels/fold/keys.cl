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

typedef uint Cursor;

INLINE Piece next_piece(const Operands* op, const Job* job, Cursor* cursor, ulong i, ulong end) {
  cut_t key;
  const bool present = load_key(op, job, i, &key);
  bool goes_on;
  do {
    cut_t next;
    goes_on = load_key(op, job, ++i, &next) == present && next == key;
  } while (goes_on && i < end);
  return (Piece){i, present && !goes_on, !present};
}

// `slot` segments came before this one.
INLINE void close_segment(const Operands* op, const Job* job, Cursor cursor, ulong slot, ulong tail,
                          result_t y) {
#if !IS_SCAN
  if (slot >= job->slots) return;
  cut_t key;
  load_key(op, job, tail, &key);
  keys_store(op, slot, key);
  result_store(op, slot, y);
#endif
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
