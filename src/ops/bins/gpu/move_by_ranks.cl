// Sorts each tile of terms as sort_tiles would, with the ranks that it found for a plan.
#include "bins/gpu/buckets.cl"
#include "bins/gpu/move_tile.cl"

KERNEL move_by_ranks(OPERAND_PARAMETERS, ulong n, const global ushort* table,
                     global TermPacket* moved_terms) {
  const Operands op = OPERANDS;
  local SortedTile sorted;
  const bool moves = (table[table_entry(0, group_id(), group_count())] & UNMOVED) == 0;
  RETURN_IF_IDLE(!moves);

  const ulong start = (ulong)group_id() * TILE;
  rank_t kept[ITEMS];
  term_t x[ITEMS];
  rank_load_tile(&op, start, moves ? start + TILE : start, kept);
  term_load_tile(&op, start, moves ? n : start, x);
  uint ranks[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) ranks[k] = kept[k];
  move_terms(moves, x, ranks, &sorted, moved_terms);
}
