#pragma once
// Integer atomics on local memory keep up with global memory at any skew, as long as they are 32 bits wide.
// A carry into the next word is seen in the value that an atomic returns.
#include "gpu/local_bins.cl"

// What goes into a slot: its lowest word, and the rest.
typedef struct {
  uint low;
#if WORDS == 3
  long upper;
#else
  int upper;
#endif
} Addend;

INLINE Addend addend_of(term_signed value, uint shift) {
  const long upper = TERM_SIZE == 8 ? value >> (32 - shift) : (long)((ulong)(long)value << shift) >> 32;
  return (Addend){(uint)value << shift, upper};
}

INLINE Addend merged(Addend a, Addend b) {
  const uint low = a.low + b.low;
  return (Addend){low, a.upper + b.upper + (low < a.low)};
}

// Field by field, because rusticl 22.3 miscopies a struct with padding into an array.
INLINE void set_addend(Addend* target, Addend value) {
  target->low = value.low;
  target->upper = value.upper;
}

// Returns the carry out of the word.
INLINE uint add_word(local uint* word, uint value) { return atomic_add(word, value) > ~value; }

// Returns a word whose sign bit says that an exact sum's top word wrapped. `top` gets what was added to it.
// For HALF_WORDS the sign bit says that the half wrapped, and that of `top` that the whole word did.
INLINE uint add_to_slot(local BinSpace* space, uint slot, Addend addend, int* top) {
#if HALF_WORDS
  const uint shift = slot % 2 * 16;
  const uint pair = atomic_add(&space->words[0][slot / 2], addend.low << shift);
  *top = -(pair > ~(addend.low << shift));
  return 0xffff - (pair >> shift & 0xffff) - addend.low;
#endif
  addend.upper += add_word(&space->words[0][slot], addend.low);
#if WORDS == 3
  *top = (int)(addend.upper >> 32) + add_word(&space->words[1][slot], (uint)addend.upper);
#else
  *top = addend.upper;
#endif
  if (WORDS == 1 || (!EXACT && *top == 0)) return 0;
  const uint before = atomic_add(&space->words[WORDS - 1][slot], *top);
  const uint after = before + *top;
  return EXACT ? (before ^ after) & (*top ^ after) : 0;
}

// The store takes what a top word lost by wrapping.
INLINE void store_wrap(const LocalBins* bins, uint own, uint window, bool downwards, Store* store) {
#if EXACT
  const uint place = bins->windows.base + 32 * (window + WORDS);
  store_digit(store, bins->first + own, place / 32, (downwards ? -1l : 1l) * (1l << place % 32));
#elif HALF_WORDS
  store_sum(store, bins->first + own, 0x10000);
  // A low half has carried into its neighbour, and may have made that wrap too.
  if (own % 2 == 0 && own + 1 < bins->count) store_sum(store, bins->first + own + 1, downwards ? 0xffff : -1);
#endif
}

INLINE void add_any_item(const LocalBins* bins, uint own, term_t x, Store* store) {
  if (own == NO_SLOT || x == 0) return;
#if EXACT
  const uint offset = term_place(x) - bins->windows.base;
  bool has_slot = offset < bins->windows.span;
#else
  const uint offset = 0;
  bool has_slot = true;
#endif
#if CACHED
  has_slot = has_slot && claim(&bins->space->owners[own % SLOTS], NO_SLOT, own);
#endif
  if (!has_slot) {
    store_term(store, bins->first + own, x);
    return;
  }
  const uint slot = CACHED ? own % SLOTS : own + offset / 32 * bins->count;
  int top;
  if (UNLIKELY((int)add_to_slot(bins->space, slot, addend_of(term_significand(x), offset % 32), &top) < 0)) {
    store_wrap(bins, own, offset / 32, top < 0, store);
  }
}

// See term_item.
INLINE uint own_item(const uint* own, uint k) {
  uint item = 0;
  UNROLLED for (uint other = 0; other < ITEMS; ++other) item |= own[other] & -(uint)(other == k);
  return item;
}

#if EXACT
INLINE uint main_base(const LocalBins* bins) { return bins->windows.base + 32 * bins->windows.usual; }
INLINE uint main_window(const LocalBins* bins) { return bins->windows.usual; }

INLINE bool are_usual(const LocalBins* bins, const term_t* x) {
  Sizes sizes = no_sizes();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) include_size(&sizes, x[k]);
  const uint base = main_base(bins);
  // The scaling in usual_addend needs normal floats.
  const bool can_scale = !TERM_IS_FLOAT || TERM_SIZE != 4 || base > UNIT_PLACE - 127;
  return can_scale && place_of_size(sizes.smallest) >= base &&
         place_of_size(sizes.largest) <= min(base + 31, (uint)TERM_HIGHEST);
}

INLINE Addend usual_addend(const LocalBins* bins, term_t x) {
#if TERM_IS_FLOAT && TERM_SIZE == 4
  const long fixed = (long)(as_float(x) * as_float((UNIT_PLACE + 127 - main_base(bins)) << 23));
  return (Addend){(uint)fixed, fixed >> 32};
#else
  return addend_of(term_significand(x), (term_place(x) - main_base(bins)) % 32);
#endif
}
#else
INLINE uint main_window(const LocalBins* bins) { return 0; }
INLINE bool are_usual(const LocalBins* bins, const term_t* x) { return true; }
INLINE Addend usual_addend(const LocalBins* bins, term_t x) { return addend_of(term_significand(x), 0); }
#endif

#define RUN (PACKET < 4 ? PACKET : 4)

// For terms that all lie in the main window. Instructions, not atomics, are what limits this.
INLINE void add_usual_items(const LocalBins* bins, const uint* own, const term_t* x, Store* store) {
  const uint first_slot = main_window(bins) * bins->count;
  uint wraps[ITEMS];
  int tops[ITEMS];
  Addend addends[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) set_addend(addends + k, usual_addend(bins, x[k]));
  uint any_wrap = 0;
  UNROLLED for (uint first = 0; first < ITEMS; first += RUN) {
    uint differences = 0;
    uint marks = 0;
    UNROLLED for (uint k = first; k < first + RUN; ++k) {
      differences |= own[k] ^ own[first];
      marks |= own[k];
      wraps[k] = tops[k] = 0;
    }
    const bool skips_none = (int)marks >= 0;
    if (differences != 0 && skips_none) {
      UNROLLED for (uint k = first; k < first + RUN; ++k) {
        wraps[k] = add_to_slot(bins->space, first_slot + own[k], addends[k], &tops[k]);
      }
    } else {
      // Atomics on one address take turns, so neighbours for one bin are added up first.
      UNROLLED for (uint k = first; k < first + RUN; ++k) {
        const uint next = (k + 1) % ITEMS;
        if (next != 0 && (next % RUN != 0 ? differences == 0 : own[next] == own[k])) {
          set_addend(addends + next, merged(addends[k], addends[next]));
        } else if (own[k] != NO_SLOT) {
          wraps[k] = add_to_slot(bins->space, first_slot + own[k], addends[k], &tops[k]);
        }
      }
    }
    UNROLLED for (uint k = first; k < first + RUN; ++k) any_wrap |= wraps[k];
  }

  if (!UNLIKELY((int)any_wrap < 0)) return;
  uint wrapped = 0;
  uint downwards = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    wrapped |= wraps[k] >> 31 << k;
    downwards |= (uint)tops[k] >> 31 << k;
  }
  for (; wrapped != 0; wrapped &= wrapped - 1) {
    const uint k = lowest_bit(wrapped);
    store_wrap(bins, own_item(own, k), main_window(bins), has_bit(downwards, k), store);
  }
}

// Adds this work-item's items to the group's own bins `own`, where NO_SLOT skips an item.
INLINE void add_items(const LocalBins* bins, const uint* own, const term_t* x, Store* store) {
  if (!CACHED && !warp_any(!are_usual(bins, x))) {
    add_usual_items(bins, own, x, store);
  } else {
#pragma unroll 1
    for (uint k = 0; k < ITEMS; ++k) add_any_item(bins, own_item(own, k), term_item(x, k), store);
  }
}
