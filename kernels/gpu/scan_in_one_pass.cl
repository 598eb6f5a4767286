// Running sums in the device's own arithmetic, a tile to a group.
#include "gpu/scan_tile.cl"

typedef Sum Carry;
#define CARRY_IS_FLOAT RESULT_IS_FLOAT

// The packets that tile_scan would give this work-item. The group's own tile leaves registers for one.
INLINE Carry share_of_tile(const Operands* op, ulong start) {
  Sum share = 0;
  ROLLED for (uint k = 0; k < ROWS; ++k) {
    term_t x[PACKET];
    term_load_packet(op, start + (local_id() * ROWS + k) * PACKET, x);
    share += sum_of_packet(x);
  }
  return share;
}
#include "blocks/tile_carry.cl"

KERNEL scan_tiles(OPERAND_PARAMETERS, ulong n, global ulong* words, uint stamp, uint ahead, ulong initial,
                  uint exclusive) {
  const Operands op = OPERANDS;
  const Board board = {words, stamp};
  local TileScanSpace scan_space;
  local LookBackSpace look_back_space;

  const ulong start = (ulong)group_id() * TILE;
  term_t x[ITEMS];
  Sum packets[ROWS];
  const Sum total = begin_tile(&op, start, n, x, packets, &scan_space);
  post_tile(board, total);
  if (ahead != 0) term_prefetch_tile(&op, start + ahead, n);
  const Sum carry = sum_of_result((result_t)initial) + carry_into_tile(&op, board, total, &look_back_space);
  end_tile(&op, start, n, x, packets, carry, exclusive);
}
