// Select with look-back, a tile to a group. Kept items are packed in local memory while the earlier tiles
// report, and then written in coalesced runs.
#include "blocks/mark.cl"

#if LONG_INPUT
typedef ulong Carry;
#else
typedef uint Carry;
#endif
#include "blocks/look_back.cl"

typedef struct {
  term_t elements[HAS_TESTED_COLUMNS ? TILE : 1];
  ushort offsets[HAS_OTHER_COLUMNS ? TILE : 1];
} Packed;

#define STORE_ELEMENT(output, input) output##_store(op, slot, space.packed.elements[rank]);

KERNEL select_tiles(OPERAND_PARAMETERS, ulong n, global ulong* words, uint stamp, uint ahead, ulong capacity,
                    global Total* totals) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const Board board = {words, stamp};
  local LookBackSpace look_back_space;
  local union {
    TileScanSpace scan;
    Packed packed;
  } space;

  const ulong start = (ulong)group_id() * TILE;
  term_t x[ITEMS];
  Total highest = no_total();
  const uint present = term_load_tile(op, start, n, x);
  const uint kept = mark_tile(op, start, x, present, &highest);
  uint ranks[ROWS];
  const uint count = rank_packets(kept, ranks, &space.scan);
  post_tile(board, count);
  if (ahead != 0) term_prefetch_tile(op, start + ahead, n);
  local_barrier();

  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (has_bit(kept, k)) {
      const uint rank = ranks[k / PACKET]++;
      if (HAS_TESTED_COLUMNS) space.packed.elements[rank] = x[k];
      if (HAS_OTHER_COLUMNS) space.packed.offsets[rank] = item_offset(k);
    }
  }
  const ulong first_slot = look_back(board, count, &look_back_space);
  if (local_id() == 0 && group_id() == group_count() - 1) *needed_at(op, 0) = first_slot + count;

  const uint written = fitting(first_slot, count, capacity);
#pragma unroll 4
  for (uint rank = local_id(); rank < written; rank += GROUP) {
    const ulong i = HAS_OTHER_COLUMNS ? start + space.packed.offsets[rank] : 0;
    const ulong slot = first_slot + rank;
    TESTED_COLUMNS(STORE_ELEMENT)
    OTHER_COLUMNS(COPY_COLUMN)
  }

#if WITH_ARGMAX
  local ReduceSpace reduce_space;
  highest = group_reduce(highest, &reduce_space);
  if (local_id() == 0) totals[group_id()] = highest;
#endif
}
