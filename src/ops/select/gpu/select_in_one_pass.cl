// Select, a tile to a group.
#define BOTH_SIDES 0
#include "select/gpu/packed_tile.cl"

KERNEL select_tiles(OPERAND_PARAMETERS, ulong n, global ulong* tile_state, uint ahead, ulong capacity,
                    global total_t* totals) {
  const Operands op = OPERANDS;
  local LookBackSpace look_back_space;
  local PackingSpace space;
  term_t x[ITEMS];
  total_t highest;
  const MarkedTile tile = open_tile(&op, n, tile_state, x, &highest);
  uint ranks[ROWS];
  const uint count = rank_packets(tile.kept, ranks, &space.scan);
  post_counts(&op, &tile, count, n, ahead);

  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (has_bit(tile.kept, k)) pack_item(&space.packed, ranks[k / PACKET]++, x, k);
  }
  const ulong first_slot = carry_into_tile(&op, tile.state, count, &look_back_space);
  if (reports_needed()) *needed_at(&op, 0) = first_slot + count;
  write_matching(&op, tile.start, &space.packed, 0, fitting(first_slot, count, capacity), first_slot);

#if WITH_ARGMAX
  local TeamSpace team_space;
  leave_highest(highest, totals + group_id(), &team_space);
#endif
}
