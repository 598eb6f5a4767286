// The second pass of a select in two. A tile's kept positions are packed in local memory, so that
// each column is written in coalesced runs.
#include "select/mark_chunks.cl"

KERNEL write_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, const global Marks* marks,
                    const global uint* counts, ulong capacity) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  local TileScanSpace space;
  local ushort offsets[TILE];
  local long earlier;
  const uint c = first_chunk + group_id();
  ulong first_slot = kept_before(counts, c, &earlier);

  const ulong end = chunk_end(c, chunk, n);
  if (local_id() == 0 && end == n) *needed_at(op, 0) = first_slot + counts[c];
  marks += first_marks(chunk);
  for (ulong start = c * chunk; start < end && first_slot < capacity; start += TILE, marks += GROUP) {
    const uint kept = *marks;
    uint ranks[ROWS];
    const uint count = rank_packets(kept, ranks, &space);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      if (has_bit(kept, k)) offsets[ranks[k / PACKET]++] = item_offset(k);
    }
    local_barrier();
    const uint written = fitting(first_slot, count, capacity);
#pragma unroll 4
    for (uint rank = local_id(); rank < written; rank += GROUP) {
      const ulong i = start + offsets[rank];
      const ulong slot = first_slot + rank;
      TESTED_COLUMNS(COPY_COLUMN)
      OTHER_COLUMNS(COPY_COLUMN)
    }
    first_slot += count;
  }
}
