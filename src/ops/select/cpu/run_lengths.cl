// The second pass of a run-length encoding: each work-item walks the run heads of its chunk.
#include "select/mark_chunks.cl"
#include "select/run_spills.cl"

// Ends the run before `slot`, which is the spill if that run started in an earlier chunk.
INLINE void end_run(const Operands* op, ulong slot, uint length, ulong capacity, Spill* spill) {
  if (slot == spill->runs_before) {
    spill->length = length;
  } else if (slot <= capacity) {
    *lengths_at(op, slot - 1) = length;
  }
}

KERNEL write_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, const global Marks* marks,
                    const global uint* counts, ulong capacity, global Spill* spills) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  local long earlier;
  const uint c = first_chunk + group_id();
  ulong slot = kept_before(counts, c, &earlier);
  Spill spill = {slot, 0};

  const ulong end = chunk_end(c, chunk, n);
  if (end == n) *needed_at(op, 0) = slot + counts[c];
  marks += first_marks(chunk);
  // Both count the chunk's elements that are present.
  uint before_tile = 0;
  uint before_run = 0;
  for (ulong start = c * chunk; start < end && slot <= capacity; start += TILE, ++marks) {
    term_t unused[ITEMS];
    const uint present = term_load_tile(op, start, end, unused);
    for (uint heads = *marks; heads != 0; heads &= heads - 1, ++slot) {
      const uint before_head = before_tile + popcount(present & ~heads & (heads - 1));
      end_run(op, slot, before_head - before_run, capacity, &spill);
      before_run = before_head;
      const ulong i = start + lowest_bit(heads);
      if (slot < capacity) COPY_COLUMN(heads, term)
    }
    before_tile += popcount(present);
  }
  end_run(op, slot, before_tile - before_run, capacity, &spill);
  spills[c] = spill;
}
