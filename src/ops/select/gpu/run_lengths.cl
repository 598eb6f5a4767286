// Run-length encoding: a select of the run heads that also notes how many elements precede each in its
// tile. The lengths are the differences.
#include "select/mark_chunks.cl"
#include "select/run_spills.cl"

typedef union {
  TileScanSpace scan;
  struct {
    term_t heads[TILE];
    ushort before[TILE];
  } runs;
} RunSpace;

// `ranks` is from rank_both(heads, present). Put a barrier on either side.
INLINE void pack_runs(const term_t* x, uint heads, uint present, const uint* ranks, local RunSpace* space) {
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    uint rank = first_count(ranks[row]);
    uint before = second_count(ranks[row]);
    UNROLLED for (uint k = row * PACKET; k < (row + 1) * PACKET; ++k) {
      if (has_bit(heads, k)) {
        space->runs.heads[rank] = x[k];
        space->runs.before[rank++] = before;
      }
      before += has_bit(present, k);
    }
  }
}

INLINE void write_runs(const Operands* op, uint counts, ulong first_slot, ulong capacity,
                       const local RunSpace* space, global Spill* spill) {
  const uint runs = first_count(counts);
  const uint elements = second_count(counts);
  if (local_id() == 0) *spill = (Spill){first_slot, runs > 0 ? space->runs.before[0] : elements};
  const uint written = fitting(first_slot, runs, capacity);
#pragma unroll 4
  for (uint rank = local_id(); rank < written; rank += GROUP) {
    const uint end = rank + 1 < runs ? space->runs.before[rank + 1] : elements;
    *heads_at(op, first_slot + rank) = space->runs.heads[rank];
    *lengths_at(op, first_slot + rank) = end - space->runs.before[rank];
  }
}

#if NVIDIA
#define BOTH_SIDES 0
#include "select/gpu/marked_tile.cl"

KERNEL select_tiles(OPERAND_PARAMETERS, ulong n, global ulong* tile_state, uint ahead, ulong capacity,
                    global Spill* spills) {
  const Operands op = OPERANDS;
  local LookBackSpace look_back_space;
  local RunSpace space;
  term_t x[ITEMS];
  total_t unused;
  const MarkedTile tile = open_tile(&op, n, tile_state, x, &unused);
  uint ranks[ROWS];
  const uint counts = rank_both(tile.kept, tile.present, ranks, &space.scan);
  post_counts(&op, &tile, first_count(counts), n, ahead);

  pack_runs(x, tile.kept, tile.present, ranks, &space);
  const ulong first_slot = carry_into_tile(&op, tile.state, first_count(counts), &look_back_space);
  if (reports_needed()) *needed_at(&op, 0) = first_slot + first_count(counts);
  write_runs(&op, counts, first_slot, capacity, &space, spills + group_id());
}
#else
KERNEL write_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, const global Marks* marks,
                    const global uint* counts, ulong capacity, global Spill* spills) {
  const Operands op = OPERANDS;
  local RunSpace space;
  local long earlier;
  const uint c = first_chunk + group_id();
  ulong first_slot = kept_before(counts, c, &earlier);

  const ulong end = chunk_end(c, chunk, n);
  if (local_id() == 0 && end == n) *needed_at(&op, 0) = first_slot + counts[c];
  marks += first_marks(chunk);
  for (ulong start = c * chunk; start < end; start += TILE, marks += GROUP) {
    term_t x[ITEMS];
    const uint present = term_load_tile(&op, start, end, x);
    const uint heads = *marks;
    uint ranks[ROWS];
    const uint tile_counts = rank_both(heads, present, ranks, &space.scan);
    local_barrier();
    pack_runs(x, heads, present, ranks, &space);
    local_barrier();
    write_runs(&op, tile_counts, first_slot, capacity, &space, spills + start / TILE);
    first_slot += first_count(tile_counts);
    local_barrier();
  }
}
#endif
