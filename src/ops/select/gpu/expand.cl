// The last pass of an expansion. Neighbouring work-items take neighbouring records, and each searches the
// tile for the element that its record comes from.
#include "select/expand.cl"

// Fills in the first slot of each element of the tile, and returns the slot after the last.
INLINE ulong place_tile(const Operands* op, const Share* share, ulong n, local TileScanSpace* space,
                        local ulong* slots) {
  ulong counts[ITEMS];
  load_counts(op, share->start, n, counts);
  ulong packets[ROWS] = {0};
  UNROLLED for (uint k = 0; k < ITEMS; ++k) packets[k / PACKET] = extend(packets[k / PACKET], counts[k]);
  const ulong total = tile_scan(packets, space);
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    slots[item_offset(k)] = extend(share->slot, packets[k / PACKET]);
    packets[k / PACKET] = extend(packets[k / PACKET], counts[k]);
  }
  local_barrier();
  return extend(share->slot, total);
}

KERNEL write_records(OPERAND_PARAMETERS, ulong n, ulong chunk, uint chunks, const global ulong* first_slots,
                     ulong capacity) {
  const Operands op = OPERANDS;
  local TileScanSpace space;
  local ulong slots[TILE];
  for (Share share = find_share(n, chunk, chunks, first_slots, capacity); has_more(&share, n);
       share.start += TILE) {
    const ulong next_slot = place_tile(&op, &share, n, &space, slots);
    const ulong end = min(next_slot, slot_limit(&share));
    for (ulong slot = max(share.slot, lowest_slot(&share)) + local_id(); slot < end; slot += GROUP) {
      uint offset = 0;
      UNROLLED for (uint stride = 1u << (31 - clz((uint)TILE)); stride > 0; stride /= 2) {
        if (offset + stride < TILE && slots[offset + stride] <= slot) offset += stride;
      }
      term_t x;
      term_load(&op, share.start + offset, &x);
      write_record(&op, slot, x, share.start + offset, slot - slots[offset]);
    }
    share.slot = next_slot;
    local_barrier();
  }
}
