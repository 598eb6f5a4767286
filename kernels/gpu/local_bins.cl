#pragma once
// A group's bins in local memory. They are integers of WORDS 32-bit words, because 32-bit integer atomics
// on local memory keep up with global memory at any skew. A carry is seen in the value an atomic returns.
#include "blocks/bin_store.cl"
#include "platform/warp.cl"
#if EXACT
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
  for (uint slot = local_id(); slot < bins.count * bins.window_count; slot += GROUP) {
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

INLINE uint find_slot(const LocalBins* bins, uint bin, term_t x) {
  uint slot = bin;
#if CACHED
  slot = bin != NO_SLOT && claim(&bins->space->owners[bin % SLOTS], NO_SLOT, bin) ? bin % SLOTS : NO_SLOT;
#endif
#if EXACT
  const uint offset = term_place(x) - bins->windows.base;
  slot = offset < bins->windows.span && slot != NO_SLOT ? slot + offset / 32 * bins->count : NO_SLOT;
#endif
  return slot;
}

// What goes into a slot: its lowest word, and the rest.
typedef struct {
  uint low;
#if WORDS == 3
  long upper;
#else
  int upper;
#endif
} Addend;

INLINE Addend addend_of(const LocalBins* bins, term_t x) {
#if EXACT
  const uint shift = (term_place(x) - bins->windows.base) % 32;
#else
  const uint shift = 0;
#endif
  const term_signed value = term_significand(x);
  return (Addend){(uint)value << shift, TERM_SIZE == 8 ? value >> (32 - shift) : (long)((ulong)(long)value << shift) >> 32};
}

INLINE Addend merged(Addend a, Addend b) {
  const uint low = a.low + b.low;
  return (Addend){low, a.upper + b.upper + (low < a.low)};
}

// Returns the carry out of the word.
INLINE uint add_word(local uint* word, uint value) { return atomic_add(word, value) > ~value; }

// Returns 1 or -1 if an exact sum's top word wrapped, upwards or downwards.
INLINE int add_to_slot(local BinSpace* space, uint slot, Addend addend) {
  addend.upper += add_word(&space->words[0][slot], addend.low);
#if WORDS == 3
  const int top = (int)(addend.upper >> 32) + add_word(&space->words[1][slot], (uint)addend.upper);
#else
  const int top = addend.upper;
#endif
  if (WORDS == 1 || (!EXACT && top == 0)) return 0;
  const int before = atomic_add(&space->words[WORDS - 1][slot], top);
  const int after = (uint)before + top;
  return EXACT && ((before ^ after) & (top ^ after)) < 0 ? top >> 31 | 1 : 0;
}

// Adds this work-item's items to the group's own bins `own`, where NO_SLOT skips an item.
INLINE void add_items(const LocalBins* bins, const uint* own, const term_t* x, Store* store) {
  uint slots[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) slots[k] = find_slot(bins, own[k], x[k]);

  // Atomics on one address take turns, so a run of items for one slot is added up first.
  uint strays = 0;
  uint wrapped_up = 0;
  uint wrapped_down = 0;
  Addend run;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const Addend addend = addend_of(bins, x[k]);
    run = k > 0 && slots[k] == slots[k - 1] ? merged(run, addend) : addend;
    if (UNLIKELY(slots[k] == NO_SLOT)) {
      if (own[k] != NO_SLOT && x[k] != 0) strays |= 1u << k;
    } else if (k == ITEMS - 1 || slots[k] != slots[(k + 1) % ITEMS]) {
      const int wrap = add_to_slot(bins->space, slots[k], run);
      if (UNLIKELY(wrap != 0)) {
        wrapped_up |= (uint)(wrap > 0) << k;
        wrapped_down |= (uint)(wrap < 0) << k;
      }
    }
  }

  // The store takes the terms that have no slot, and what a top word lost by wrapping.
  for (uint left = EXACT || CACHED ? strays | wrapped_up | wrapped_down : 0; UNLIKELY(left != 0); left &= left - 1) {
    const uint k = lowest_bit(left);
    const term_t term = term_item(x, k);
    uint bin = bins->first;
    UNROLLED for (uint other = 0; other < ITEMS; ++other) bin += own[other] & -(uint)(other == k);
    if (has_bit(strays, k)) {
      store_term(store, bin, term);
    } else {
#if EXACT
      const uint place = term_place(term) - (term_place(term) - bins->windows.base) % 32 + 32 * WORDS;
      store_digit(store, bin, place / 32, (has_bit(wrapped_up, k) ? 1l : -1l) * (1l << place % 32));
#endif
    }
  }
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
