// The second pass of a select: each work-item walks the set bits of its chunk.
#include "blocks/mark_chunks.cl"

KERNEL write_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, const global Marks* marks,
                    const global uint* counts, ulong capacity) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const uint c = first_chunk + group_id();
  ulong slot = 0;
  for (uint k = 0; k < c; ++k) slot += counts[k];

  const ulong end = chunk_end(c, chunk, n);
  if (end == n) *needed_at(op, 0) = slot + counts[c];
  marks += first_marks(chunk);
  for (ulong start = c * chunk; start < end && slot < capacity; start += TILE, ++marks) {
    uint kept = *marks;
    for (const ulong last = slot + fitting(slot, popcount(kept), capacity); slot < last; ++slot) {
      const ulong i = start + lowest_bit(kept);
      kept &= kept - 1;
      TESTED_COLUMNS(COPY_COLUMN)
      OTHER_COLUMNS(COPY_COLUMN)
    }
  }
}
