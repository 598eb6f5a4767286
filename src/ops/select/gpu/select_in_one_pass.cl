// Select, a tile to a group.
#define BOTH_SIDES 0
#include "select/gpu/packed_tile.cl"

KERNEL select_tiles(OPERAND_PARAMETERS, ulong n, global ulong* tile_state, uint ahead, ulong capacity,
                    global total_t* totals) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const TileState state = open_tile_state(tile_state);
  local LookBackSpace look_back_space;
  local PackingSpace space;

  const ulong start = (ulong)group_id() * TILE;
  term_t x[ITEMS];
  total_t highest = no_highest();
  const uint present = term_load_tile(op, start, n, x);
  const uint kept = mark_tile(op, start, x, present, &highest);
  uint ranks[ROWS];
  const uint count = rank_packets(kept, ranks, &space.scan);
  post_tile(state, count);
  if (ahead != 0) term_prefetch_tile(op, start + ahead, n);
  local_barrier();

  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (has_bit(kept, k)) pack_item(&space.packed, ranks[k / PACKET]++, x, k);
  }
  const ulong first_slot = carry_into_tile(op, state, count, &look_back_space);
  if (local_id() == 0 && group_id() == group_count() - 1) *needed_at(op, 0) = first_slot + count;
  write_matching(op, start, &space.packed, 0, fitting(first_slot, count, capacity), first_slot);

#if WITH_ARGMAX
  local TeamSpace team_space;
  leave_highest(highest, totals + group_id(), &team_space);
#endif
}
