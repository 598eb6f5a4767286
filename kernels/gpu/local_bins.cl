#pragma once
// A group's bins in local memory. They are integers of WORDS 32-bit words, because 32-bit integer atomics
// on local memory keep up with global memory at any skew. A carry is seen in the value an atomic returns.
#include "blocks/bin_store.cl"
#include "platform/warp.cl"
#if EXACT
#include "blocks/window.cl"
#endif

typedef struct {
  uint words[WORDS][SLOTS];
  Status status;
  uint sampled_places;
  uint samples;
} BinSpace;

typedef struct {
  local BinSpace* space;
  // Slot `slot + window * count` is that window of the slot.
  uint count;
  uint window_count;
#if EXACT
  Windows windows;
#endif
} LocalBins;

// Clears `count` bins. `sample` is ITEMS of this work-item's terms. Ends with a barrier.
INLINE LocalBins open_bins(local BinSpace* space, uint count, const term_t* sample) {
  LocalBins bins = {space, count, 1};
#if EXACT
  bins.window_count = clamp(SLOTS / max(count, 1u), 1u, (uint)min(MAX_WINDOWS, WINDOW_LIMIT));
#endif
  for (uint slot = local_id(); slot < count * bins.window_count; slot += GROUP) {
    UNROLLED for (uint w = 0; w < WORDS; ++w) space->words[w][slot] = 0;
  }
  if (local_id() == 0) {
    space->status = (Status){0, 0, 0, 0};
    space->sampled_places = space->samples = 0;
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

// Returns the carry out of the word.
INLINE uint add_word(local uint* word, uint value) { return atomic_add(word, value) > ~value; }

#if EXACT
INLINE void add_to_bin(const LocalBins* bins, uint slot, Store* store, Bin bin, term_t x) {
  const uint offset = term_place(x) - bins->windows.base;
  if (UNLIKELY(offset >= bins->windows.span)) {
    if (term_magnitude(x) != 0) store_term(store, bin, x);
    return;
  }
  slot += offset / 32 * bins->count;
  const uint shift = offset % 32;
#if TERM_DIGITS < 32
  const long value = term_negative(x) ? -(int)term_magnitude(x) : (int)term_magnitude(x);
#elif TERM_DIGITS < 64
  const long value = term_negative(x) ? -(long)term_magnitude(x) : (long)term_magnitude(x);
#else
  const term_t value = x;
#endif
  const long upper = (value >> (32 - shift)) + add_word(&bins->space->words[0][slot], (uint)value << shift);
#if WORDS == 2
  const int top = (int)upper;
#else
  const int top = (int)(upper >> 32) + add_word(&bins->space->words[1][slot], (uint)upper);
#endif
  // When the top word wraps, the store gets what was lost.
  const int before = atomic_add(&bins->space->words[WORDS - 1][slot], top);
  const int after = (uint)before + top;
  if (UNLIKELY(((before ^ after) & (top ^ after)) < 0)) {
    const uint place = term_place(x) - shift + 32 * WORDS;
    store_digit(store, bin, place / 32, (top < 0 ? -1l : 1l) * (1l << place % 32));
  }
}

INLINE void empty_bin(const LocalBins* bins, uint slot, Store* store, Bin bin) {
  for (uint window = 0; window < bins->window_count; ++window, slot += bins->count) {
    const uint place = bins->windows.base + 32 * window;
    // Shifts the words into line with the limbs. Balanced digits leave zeros above a negative sum.
    long carry = 0;
    int below = 0;
    UNROLLED for (uint w = 0; w < WORDS; ++w) {
      const int word = bins->space->words[w][slot];
      const long value = carry + ((long)word + (below < 0)) * (1l << place % 32);
      below = word;
      carry = (value >> 32) + ((int)value < 0);
      store_digit(store, bin, place / 32 + w, (int)value);
    }
    store_digit(store, bin, place / 32 + WORDS, carry);
  }
}
#else
INLINE void add_to_bin(const LocalBins* bins, uint slot, Store* store, Bin bin, term_t x) {
#if WORDS == 1
  atomic_add(&bins->space->words[0][slot], (uint)x);
#else
  const uint high = (uint)((ulong)x >> 32) + add_word(&bins->space->words[0][slot], (uint)x);
  if (high != 0) atomic_add(&bins->space->words[1][slot], high);
#endif
}

INLINE void empty_bin(const LocalBins* bins, uint slot, Store* store, Bin bin) {
  store_sum(store, bin, upsample(WORDS == 1 ? 0 : bins->space->words[WORDS - 1][slot], bins->space->words[0][slot]));
}
#endif
