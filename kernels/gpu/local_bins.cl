#pragma once
// A group's bins in local memory: integers of WORDS 32-bit words. With HALF_WORDS, two counts share a word.
#include "blocks/bin_store.cl"
#include "platform/warp.cl"
#if EXACT
#include "blocks/sizes.cl"
#include "blocks/window.cl"
#endif

#define NO_SLOT UINT_MAX

typedef struct {
  uint words[WORDS][SLOTS];
#if CACHED
  // With far too many bins, a slot belongs to the first bin that asks for it.
  uint owners[SLOTS];
#endif
  Status status;
  uint sampled_places;
  uint samples;
  uint has_strays;
} BinSpace;

typedef struct {
  local BinSpace* space;
  // The group's own bin 0, in the store.
  uint first;
  // Slot `slot + window * count` is that window of the slot.
  uint count;
  uint window_count;
#if EXACT
  Windows windows;
#endif
} LocalBins;

// Clears `count` bins. `sample` is ITEMS of this work-item's terms. Ends with a barrier.
INLINE LocalBins open_bins(local BinSpace* space, uint first, uint count, const term_t* sample) {
  LocalBins bins = {space, first, CACHED ? SLOTS : count, 1};
#if EXACT
  bins.window_count = clamp(SLOTS / max(bins.count, 1u), 1u, (uint)min(MAX_WINDOWS, WINDOW_LIMIT));
#endif
  for (uint slot = local_id(); slot < (bins.count * bins.window_count + HALF_WORDS) >> HALF_WORDS;
       slot += GROUP) {
    UNROLLED for (uint w = 0; w < WORDS; ++w) space->words[w][slot] = 0;
#if CACHED
    space->owners[slot] = NO_SLOT;
#endif
  }
  if (local_id() == 0) {
    space->status = (Status){0, 0, 0, 0};
    space->sampled_places = space->samples = space->has_strays = 0;
  }
  local_barrier();
#if EXACT
  uint largest = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) largest = max(largest, sampled_place(sample[k]));
  if (largest != 0) {
    atomic_add(&space->sampled_places, largest);
    atomic_inc(&space->samples);
  }
  local_barrier();
  bins.windows = place_windows(bins.window_count, space->sampled_places, space->samples);
#endif
  return bins;
}

#if EXACT
// A slot's words, shifted into line with the limbs. Balanced digits leave zeros above a negative sum.
INLINE void read_slot(const local BinSpace* space, uint slot, uint place, long* digits) {
  long carry = 0;
  int below = 0;
  UNROLLED for (uint w = 0; w < WORDS; ++w) {
    const int word = space->words[w][slot];
    const long value = carry + ((long)word + (below < 0)) * (1l << place % 32);
    digits[w] = (int)value;
    carry = (value >> 32) + ((int)value < 0);
    below = word;
  }
  digits[WORDS] = carry;
}

INLINE void empty_slot(const LocalBins* bins, uint slot, Store* store, uint bin) {
  for (uint window = 0; window < bins->window_count; ++window) {
    const uint place = bins->windows.base + 32 * window;
    long digits[WORDS + 1];
    read_slot(bins->space, slot + window * bins->count, place, digits);
    UNROLLED for (uint d = 0; d <= WORDS; ++d) store_digit(store, bin, place / 32 + d, digits[d]);
  }
}
#else
INLINE ulong read_slot(const local BinSpace* space, uint slot) {
  if (HALF_WORDS) return space->words[0][slot / 2] >> slot % 2 * 16 & 0xffff;
  return upsample(WORDS == 1 ? 0 : space->words[WORDS - 1][slot], space->words[0][slot]);
}

INLINE void empty_slot(const LocalBins* bins, uint slot, Store* store, uint bin) {
  store_sum(store, bin, read_slot(bins->space, slot));
}
#endif

// Put a barrier before this.
INLINE void empty_bins(const LocalBins* bins, Store* store) {
  for (uint slot = local_id(); slot < bins->count; slot += GROUP) {
#if CACHED
    if (bins->space->owners[slot] != NO_SLOT) empty_slot(bins, slot, store, bins->space->owners[slot]);
#else
    empty_slot(bins, slot, store, bins->first + slot);
#endif
  }
}
