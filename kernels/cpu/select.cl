// The second pass of a select: each work-item walks the set bits of its chunk.
#include "blocks/mark_chunks.cl"

// Stores every element of a tile, and moves on after those that are kept. With many kept that is quicker
// than a loop whose end is mispredicted. Other columns may not be readable where nothing is kept.
INLINE void write_densely(const Operands* op, ulong start, uint kept, ulong slot) {
  UNROLLED for (uint k = 0; k < TILE; ++k) {
    const ulong i = start + k;
    TESTED_COLUMNS(COPY_COLUMN)
    slot += kept >> k & 1;
  }
}

KERNEL write_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, const global Marks* marks,
                    const global uint* counts, ulong capacity) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const uint c = first_chunk + group_id();
  ulong slot = 0;
  for (uint k = 0; k < c; ++k) slot += counts[k];

  const ulong end = chunk_end(c, chunk, n);
  if (end == n) *needed_at(op, 0) = slot + counts[c];
  const ulong end_slot = min(slot + counts[c], capacity);
  marks += first_marks(chunk);
  for (ulong start = c * chunk; start < end && slot < capacity; start += TILE, ++marks) {
    uint kept = *marks;
#if TERM_IS_ARRAY && TERM_SIZE <= 8 && !HAS_OTHER_COLUMNS
    if (popcount(kept) > TILE / 4 && slot + TILE <= end_slot) {
      write_densely(op, start, kept, slot);
      slot += popcount(kept);
      continue;
    }
#endif
    for (const ulong last = slot + fitting(slot, popcount(kept), capacity); slot < last; ++slot) {
      const ulong i = start + lowest_bit(kept);
      kept &= kept - 1;
      TESTED_COLUMNS(COPY_COLUMN)
      OTHER_COLUMNS(COPY_COLUMN)
    }
  }
}
