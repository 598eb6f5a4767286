#pragma once
// Finds where runs of equal elements start. A run continues across absent elements.
#include "types/term_order.cl"
#if WITH_GAPS
#include "select/gap_table.cl"
#endif

// The nearest element before position `i`, if there is any.
INLINE bool load_previous(const Operands* op, ulong i, term_t* x) {
#if WITH_GAPS
  while (i > 0) {
    if (term_load(op, --i, x)) return true;
    if (i % GAP_BLOCK == 0) break;
  }
  i = end_before_block(op->gaps_data, i / GAP_BLOCK);
#endif
  return i > 0 && term_load(op, i - 1, x);
}

// A bit for each of this work-item's items that starts a run.
INLINE uint run_heads(const Operands* op, ulong start, const term_t* x, uint present) {
#if GROUP == 1 && !WITH_GAPS
  // Loading the tile again, one element back, gives a comparison that a CPU does in vectors.
  if (start > 0 && present == ~0u >> (32 - ITEMS)) {
    uint differing = 0;
    VECTORISED for (uint k = 0; k < ITEMS; ++k) {
      term_t earlier;
      term_t own;
      term_load(op, start + k - 1, &earlier);
      term_load(op, start + k, &own);
      differing |= (uint)(order_of(own) != order_of(earlier)) << k;
    }
    return differing;
  }
#endif
  // These loads come first and together, so that they all wait for memory at once.
  term_t previous[ROWS];
  uint has_previous = 0;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const bool is_needed = (present >> row * PACKET & WHOLE_PACKET) != 0;
    previous[row] = 0;
    if (is_needed && load_previous(op, start + item_offset(row * PACKET), previous + row)) {
      has_previous |= 1u << row;
    }
  }

  uint heads = 0;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const uint in_row = present & WHOLE_PACKET << row * PACKET;
    if (!has_bit(has_previous, row)) heads |= in_row & -in_row;
    term_t last = previous[row];
    UNROLLED for (uint k = row * PACKET; k < (row + 1) * PACKET; ++k) {
      heads |= (uint)(order_of(x[k]) != order_of(last)) << k;
      if (has_bit(present, k)) last = x[k];
    }
  }
  return heads & present;
}
