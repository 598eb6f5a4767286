// A partition in one pass. It is select/gpu/select_in_one_pass.cl with the rest packed behind the matches.
#define BOTH_SIDES 1
#include "select/gpu/packed_tile.cl"

DEFINE_WRITE(write_rest, TESTED_REST_COLUMNS, OTHER_REST_COLUMNS)

KERNEL select_tiles(OPERAND_PARAMETERS, ulong n, global ulong* tile_state, uint ahead, ulong capacity,
                    ulong rest_capacity) {
  const Operands op = OPERANDS;
  local LookBackSpace look_back_space;
  local PackingSpace space;
  term_t x[ITEMS];
  total_t unused;
  const MarkedTile tile = open_tile(&op, n, tile_state, x, &unused);
  uint ranks[ROWS];
  const uint both = rank_both(tile.kept, tile.present ^ tile.kept, ranks, &space.scan);
  const Carry counts = (Carry)(first_count(both), second_count(both));
  post_counts(&op, &tile, counts, n, ahead);

  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    uint next_match = first_count(ranks[row]);
    uint next_other = first_count(both) + second_count(ranks[row]);
    UNROLLED for (uint k = row * PACKET; k < (row + 1) * PACKET; ++k) {
      if (!has_bit(tile.present, k)) continue;
      pack_item(&space.packed, has_bit(tile.kept, k) ? next_match++ : next_other++, x, k);
    }
  }
  const Carry slots = carry_into_tile(&op, tile.state, counts, &look_back_space);
  if (reports_needed()) {
    *needed_at(&op, 0) = slots.x + counts.x;
    *rest_needed_at(&op, 0) = slots.y + counts.y;
  }
  write_matching(&op, tile.start, &space.packed, 0, fitting(slots.x, counts.x, capacity), slots.x);
  write_rest(&op, tile.start, &space.packed, counts.x, fitting(slots.y, counts.y, rest_capacity), slots.y);
}
