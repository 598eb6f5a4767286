// The last pass of an expansion: each work-item writes its share of the records, element by element.
#include "select/expand.cl"

KERNEL write_records(OPERAND_PARAMETERS, ulong n, ulong chunk, uint chunks, const global ulong* first_slots,
                     ulong capacity) {
  const Operands op = OPERANDS;
  for (Share share = find_share(n, chunk, chunks, first_slots, capacity); has_more(&share, n);
       share.start += TILE) {
    ulong counts[ITEMS];
    load_counts(&op, share.start, n, counts);
    for (uint item = 0; item < ITEMS; ++item) {
      const ulong first = share.slot;
      share.slot = extend(first, counts[item]);
      const ulong end = min(share.slot, slot_limit(&share));
      ulong slot = max(first, lowest_slot(&share));
      if (slot >= end) continue;
      term_t x;
      term_load(&op, share.start + item, &x);
      for (; slot < end; ++slot) write_record(&op, slot, x, share.start + item, slot - first);
    }
  }
}
