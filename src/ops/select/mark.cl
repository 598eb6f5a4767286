#pragma once
// What every select does to a tile. The input `where` is the predicate, and `key`, if any, the argmax key.
// Without a predicate, the first element of each run is kept.
#include "platform/warp.cl"
#if KEEPS_RUN_HEADS
#include "select/run_heads.cl"
#endif
#if WITH_ARGMAX
#include "select/highest.cl"
#else
typedef uint total_t;
INLINE total_t no_highest(void) { return 0; }
#endif

// Takes a loaded tile, for both jobs. Returns a bit for each of this work-item's items that is kept.
INLINE uint mark_tile(const Operands* op, ulong start, const term_t* x, uint present, total_t* highest) {
#if KEEPS_RUN_HEADS
  const uint kept = run_heads(op, start, x, present);
#else
  uint kept = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (has_bit(present, k)) kept |= (uint)where_apply(op, x[k], start + item_offset(k)) << k;
  }
#endif
#if WITH_ARGMAX
  key_t keys[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    keys[k] = has_bit(present, k) ? key_apply(op, x[k], start + item_offset(k)) : 0;
  }
  total_add_items(highest, keys, present, start + item_offset(0), GROUP * PACKET);
#endif
  return kept;
}

// The host lists the columns in TESTED_COLUMNS(DO) and OTHER_COLUMNS(DO), as DO(output, input).
// This copies position `i` of one to `slot`.
#define COPY_COLUMN(output, input)     \
  {                                    \
    input##_t element;                 \
    input##_load(op, i, &element);     \
    output##_store(op, slot, element); \
  }

#include "collectives/scan_counts.cl"

// Finds how many kept items precede each packet in the tile, and returns how many the tile has.
INLINE uint rank_packets(uint kept, uint* ranks, local TileScanSpace* space) {
  UNROLLED for (uint row = 0; row < ROWS; ++row) ranks[row] = popcount(kept >> row * PACKET & WHOLE_PACKET);
  return tile_scan(ranks, space);
}

// The same for two sets of items at once. Each count has half of the word, which any tile fits.
INLINE uint rank_both(uint first, uint second, uint* ranks, local TileScanSpace* space) {
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    ranks[row] = popcount(first >> row * PACKET & WHOLE_PACKET) +
                 (popcount(second >> row * PACKET & WHOLE_PACKET) << 16);
  }
  return tile_scan(ranks, space);
}

INLINE uint first_count(uint both) { return both & 0xffff; }
INLINE uint second_count(uint both) { return both >> 16; }

// How many of `count` results from slot `first` on lie within the capacity.
INLINE uint fitting(ulong first, uint count, ulong capacity) {
  return first >= capacity ? 0 : (uint)min((ulong)count, capacity - first);
}
