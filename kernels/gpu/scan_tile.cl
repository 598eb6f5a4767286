#pragma once
// The two halves of scanning a tile in the device's own arithmetic.
#define PREFIX_IS_INTEGER (!RESULT_IS_FLOAT)
#include "blocks/group_scan.cl"

INLINE Sum sum_of_packet(const term_t* x) {
  Sum sum = sum_of_term(x[0]);
  UNROLLED for (uint k = 1; k < PACKET; ++k) sum += sum_of_term(x[k]);
  return sum;
}

// Loads a tile, finds what precedes each packet within it, and returns its total.
INLINE Sum begin_tile(const Operands* op, ulong start, ulong end, term_t* x, Sum* packets,
                      local TileScanSpace* space) {
  term_load_tile(op, start, end, x);
  UNROLLED for (uint row = 0; row < ROWS; ++row) packets[row] = sum_of_packet(x + row * PACKET);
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
