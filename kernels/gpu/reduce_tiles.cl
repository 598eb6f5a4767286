#pragma once
#include "blocks/group_reduce.cl"

// Work-item 0 gets the total of the group's tiles.
INLINE Total reduce_tiles(const Operands* op, Tiles tiles, local ReduceSpace* space) {
  Total total = no_total();
  for (ulong start = tiles.first; start < tiles.end; start += tiles.step) {
    term_t x[ITEMS];
    const uint present = term_load_tile(op, start, tiles.end, x);
    total = absorb(total, x, present, start);
  }
  return group_reduce(total, space);
}
