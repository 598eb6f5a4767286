// Running sums in the device's own arithmetic.
#include "blocks/group_scan.cl"
#include "platform/atomics.cl"

// Loads a tile, finds what precedes each packet within it, and returns its total.
INLINE Sum begin_tile(const Operands* op, ulong start, ulong end, term_t* x, Sum* packets,
                      local TileScanSpace* space) {
  term_load_tile(op, start, end, x);
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    packets[row] = sum_of_term(x[row * PACKET]);
    UNROLLED for (uint k = 1; k < PACKET; ++k) packets[row] += sum_of_term(x[row * PACKET + k]);
  }
  return tile_scan(packets, space);
}

INLINE void end_tile(const Operands* op, ulong start, ulong end, const term_t* x, const Sum* packets,
                     Sum carry, bool exclusive) {
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    result_t y[PACKET];
    Sum running = carry + packets[row];
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const Sum next = running + sum_of_term(x[row * PACKET + k]);
      y[k] = result_of_sum(exclusive ? running : next);
      running = next;
    }
    result_store_row(op, start, end, row, y);
  }
}

#if NVIDIA
typedef Sum Carry;
#include "blocks/look_back.cl"

// One pass, a tile to a group.
KERNEL scan_tiles(OPERAND_PARAMETERS, ulong n, ulong initial, uint exclusive, global ulong* words, uint stamp,
                  uint ahead) {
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
  const Sum carry = sum_of_result((result_t)initial) + look_back(board, total, &look_back_space);
  end_tile(&op, start, n, x, packets, carry, exclusive);
}
#else
#include "gpu/reduce.cl"

// The second of two passes, after `reduce`. No group waits for another.
KERNEL scan_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global Sum* totals, ulong initial,
                   uint exclusive) {
  const Operands op = OPERANDS;
  local TileScanSpace space;

  Sum share = 0;
  for (uint k = local_id(); k < group_id(); k += GROUP) share += totals[k];
  Sum carry;
  group_exclusive_scan(share, &carry, &space.group);
  carry += sum_of_result((result_t)initial);
  local_barrier();

  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    Sum packets[ROWS];
    const Sum total = begin_tile(&op, start, end, x, packets, &space);
    end_tile(&op, start, end, x, packets, carry, exclusive);
    carry += total;
  }
}
#endif
