// Sorts short rows in local memory. Each is padded to 2^`width_bits` entries, and a group takes
// 2^`batch_bits` rows.
#include "order/entry.cl"

INLINE void put_in_order(Entry* a, Entry* b) {
  const bool swaps = precedes(*b, *a);
  const Entry first = swaps ? *b : *a;
  *b = swaps ? *a : *b;
  *a = first;
}

typedef Entry Sorted;
#define SORTED_SPACE local
#include "order/network.cl"

// The row and the place that item `e` of the batch stands for. Neighbours take neighbouring memory.
INLINE uint2 coordinates(uint e, bool is_across, uint width_bits, uint batch_bits) {
  return is_across ? (uint2)(e & ((1 << batch_bits) - 1), e >> batch_bits)
                   : (uint2)(e >> width_bits, e & ((1 << width_bits) - 1));
}

KERNEL sort_rows(OPERAND_PARAMETERS, CANDIDATE_PARAMETERS, RANKED_PARAMETERS, uint width_bits,
                 uint batch_bits) {
  const Operands op = OPERANDS;
  const Candidates from = CANDIDATES;
  const Ranked ranked = RANKED;
  local Entry entries[ENTRIES];
  const uint size = 1 << (width_bits + batch_bits);
  const ulong first = (ulong)group_id() << batch_bits;
  for (uint e = local_id(); e < size; e += GROUP) {
    const uint2 at = coordinates(e, rows.inner != 1, width_bits, batch_bits);
    const Row row = row_at(rows, min(first + at.x, rows.count - 1));
    entries[slot_of((at.x << width_bits) + at.y)] = load_entry(&op, from, row, at.y);
  }

  sort_by_network(entries, size, 1 << width_bits);
  for (uint e = local_id(); e < size; e += GROUP) {
    const uint2 at = coordinates(e, input.inner != 1, width_bits, batch_bits);
    const ulong r = first + at.x;
    if (r >= rows.count || at.y >= kept) continue;
    const long position = tag_of(from, row_at(rows, r), place_of(entries[slot_of((at.x << width_bits) + at.y)]));
    deliver_ranked(&op, ranked, row_at(input, r), result_row(ranked, r), at.y, position);
  }
}
