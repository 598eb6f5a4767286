#pragma once
// From the input called `index` to numbers of bins.
#include "bins/bin.cl"
#include "faults/fault.cl"

// This work-item's items of a tile. An absent one is NO_BIN, and a bad one is noted in `bad_block`.
INLINE void load_bins(const Operands* op, ulong start, ulong end, Bin all_bins, uint base, Bin* bins,
                      uint* bad_block) {
  index_t index[ITEMS];
  const uint present = index_load_tile(op, start, end, index);
  Bin largest = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    bins[k] = (Bin)index[k] - base;
    largest = max(largest, bins[k]);
  }
  if (UNLIKELY(largest >= all_bins || present != ~0u >> (32 - ITEMS))) {
    uint bad = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      bad |= (uint)(bins[k] >= all_bins) << k;
      if (bins[k] >= all_bins || !has_bit(present, k)) bins[k] = NO_BIN;
    }
    bad &= present;
    if (bad != 0) *bad_block = max(*bad_block, bad_block_of(start + item_offset(lowest_bit(bad))));
  }
}
