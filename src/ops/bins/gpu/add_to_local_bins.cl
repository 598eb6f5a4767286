#pragma once
// Integer atomics on local memory keep up with global memory at any skew, as long as they are 32 bits wide.
// A carry into the next word is seen in the value that an atomic returns.
#include "bins/gpu/local_bins.cl"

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
INLINE uint add_word(local uint* word, uint value) { return ((ulong)atomic_add(word, value) + value) >> 32; }

// An addition to a slot's top word: what the whole word held, and what was added to the slot's share.
typedef struct {
  uint before;
  int added;
} TopChange;

INLINE TopChange add_to_slot(local BinSpace* space, uint slot, Addend addend) {
  int top = addend.low;
  if (WORDS > 1) top = addend.upper += add_word(&space->words[word_index(slot, 0)], addend.low);
#if WORDS == 3
  top = (int)(addend.upper >> 32) + add_word(&space->words[word_index(slot, 1)], (uint)addend.upper);
#endif
  if (WORDS > 1 && !RESULT_IS_FLOAT && top == 0) return (TopChange){0, 0};
  const uint shift = HALVES ? half_shift(slot) : 0;
  return (TopChange){atomic_add(&space->words[word_index(slot, WORDS - 1)], (uint)top << shift), top};
}

// One of WRAP_BITS is set if the slot's share of the word wrapped, and should not have.
#define WRAP_BITS (HALVES ? 0xffff0000 : 0x80000000)
INLINE uint wrap_marks(TopChange change, uint slot) {
  if (HALVES) return (change.before >> half_shift(slot) & 0xffff) + change.added;
  const uint after = change.before + change.added;
  return EXACT ? (change.before ^ after) & (change.added ^ after) : 0;
}

// Adds `units` of a top word to one of the global bins.
INLINE void add_global_top(const LocalBins* bins, uint own, uint band, long units, GlobalBins* sums) {
  if (!CACHED && own >= bins->count) return;
  note_spill(bins->space, own);
#if EXACT
  const uint place = bins->bands.base + 32 * (band + WORDS - 1);
  add_global_units(sums, bins->first + own, units, place);
#else
  add_global_sum(sums, bins->first + own, units);
#endif
}

// The global bins take what a top word lost by wrapping.
INLINE void add_global_wrap(const LocalBins* bins, uint own, uint band, TopChange change, GlobalBins* sums) {
  const long sign = change.added < 0 ? -1 : 1;
  add_global_top(bins, own, band, sign * (1l << (HALVES ? 16 : 32)), sums);
  if (!HALVES || half_shift(own) != 0) return;
  // A low half has carried into its neighbour, and may have made that wrap too.
  const bool wraps_too = change.before >> 16 == (sign < 0 ? 0 : 0xffff);
  add_global_top(bins, own + 1, band, sign * (wraps_too ? 0xffff : -1), sums);
}

// Whether a term is below 2^bits, if it is one that could overflow an addend's upper part.
INLINE bool is_below(term_t x, uint bits) {
  return WORDS == 3 || TERM_SIZE < 8 ||
         (ulong)x + ((ulong)TERM_IS_SIGNED << bits) < 1ul << (bits + TERM_IS_SIGNED);
}

INLINE void add_any_item(const LocalBins* bins, uint own, term_t x, GlobalBins* sums) {
  if (x == 0) return;
#if EXACT
  const uint offset = term_place(x) - bins->bands.base;
  bool has_slot = offset < bins->bands.span && is_below(x, 62);
#else
  const uint offset = 0;
  bool has_slot = true;
#endif
#if CACHED
  // A bin's first term takes the slot but does not use it, since most bins get no second.
  has_slot = has_slot && atomic_cmpxchg(&bins->space->owners[own % SLOTS], NO_SLOT, own) == own;
#endif
  if (!has_slot) {
    note_spill(bins->space, own);
    add_global_term(sums, bins->first + own, x);
    return;
  }
  const uint slot = CACHED ? own % SLOTS : own + offset / 32 * bins->count;
  const TopChange change = add_to_slot(bins->space, slot, addend_of(term_significand(x), offset % 32));
  if (UNLIKELY((wrap_marks(change, slot) & WRAP_BITS) != 0))
    add_global_wrap(bins, own, offset / 32, change, sums);
}

// See term_item.
INLINE uint word_item(const uint* words, uint k) {
  uint item = 0;
  UNROLLED for (uint other = 0; other < ITEMS; ++other) item |= words[other] & -(uint)(other == k);
  return item;
}

#if EXACT
INLINE uint main_base(const LocalBins* bins) { return bins->bands.base + 32 * bins->bands.usual; }
INLINE uint main_band(const LocalBins* bins) { return BAND_LIMIT == 1 ? 0 : bins->bands.usual; }

// The scaling in usual_addend needs normal floats.
INLINE bool has_usual_terms(const LocalBins* bins) {
  return !CACHED && (!TERM_IS_FLOAT || TERM_SIZE != 4 || main_base(bins) > UNIT_PLACE - 127);
}

INLINE bool are_usual(const LocalBins* bins, const term_t* x, uint count) {
  Sizes sizes = no_sizes();
  bool can_merge = true;
  UNROLLED for (uint k = 0; k < count; ++k) {
    include_size(&sizes, x[k]);
    can_merge &= is_below(x[k], 57);
  }
  const uint base = main_base(bins);
  return has_usual_terms(bins) && can_merge && place_of_size(sizes.smallest) >= base &&
         place_of_size(sizes.largest) <= min(base + BAND_PLACES - 1, (uint)TERM_HIGHEST);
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
INLINE uint main_band(const LocalBins* bins) { return 0; }
INLINE bool has_usual_terms(const LocalBins* bins) { return !CACHED; }
INLINE bool are_usual(const LocalBins* bins, const term_t* x, uint count) { return !CACHED; }
INLINE Addend usual_addend(const LocalBins* bins, term_t x) { return addend_of(term_significand(x), 0); }
#endif

#define RUN (PACKET < 4 ? PACKET : 4)

// For terms that all lie in the main band. Instructions, not atomics, are what limits this.
INLINE void add_usual_items(const LocalBins* bins, const uint* own, const term_t* x, GlobalBins* sums) {
  const uint first_slot = main_band(bins) * bins->count;
  TopChange changes[ITEMS];
  Addend addends[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) set_addend(addends + k, usual_addend(bins, x[k]));
  uint any_wrap = 0;
  UNROLLED for (uint first = 0; first < ITEMS; first += RUN) {
    uint differences = 0;
    uint marks = 0;
    UNROLLED for (uint k = first; k < first + RUN; ++k) {
      differences |= own[k] ^ own[first];
      marks |= own[k];
      changes[k] = (TopChange){0, 0};
    }
    const bool skips_none = SLICED || (int)marks >= 0;
    if (differences != 0 && skips_none) {
      UNROLLED for (uint k = first; k < first + RUN; ++k) {
        changes[k] = add_to_slot(bins->space, first_slot + own[k], addends[k]);
      }
    } else {
      // Atomics on one address take turns, so neighbours for one bin are added up first.
      UNROLLED for (uint k = first; k < first + RUN; ++k) {
        const uint next = (k + 1) % ITEMS;
        const bool has_room = !HALF_TOPS || next % 8 != 0;
        if (next != 0 && has_room && (next % RUN != 0 ? differences == 0 : own[next] == own[k])) {
          set_addend(addends + next, merged(addends[k], addends[next]));
        } else if (SLICED || own[k] != NO_SLOT) {
          changes[k] = add_to_slot(bins->space, first_slot + own[k], addends[k]);
        }
      }
    }
    UNROLLED for (uint k = first; k < first + RUN; ++k) any_wrap |= wrap_marks(changes[k], own[k]);
  }

  if (!UNLIKELY((any_wrap & WRAP_BITS) != 0)) return;
  uint wrapped = 0;
  uint before[ITEMS];
  uint added[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    wrapped |= (uint)((wrap_marks(changes[k], own[k]) & WRAP_BITS) != 0) << k;
    before[k] = changes[k].before;
    added[k] = changes[k].added;
  }
  for (; wrapped != 0; wrapped &= wrapped - 1) {
    const uint k = lowest_bit(wrapped);
    const TopChange change = {word_item(before, k), word_item(added, k)};
    add_global_wrap(bins, word_item(own, k), main_band(bins), change, sums);
  }
}

// Adds this work-item's items to the group's own bins `own`, where NO_SLOT or a spare slot skips an item.
INLINE void add_items(const LocalBins* bins, const uint* own, term_t* x, GlobalBins* sums) {
  if (UNLIKELY(!are_usual(bins, x, ITEMS))) {
    uint far = 0;
    uint wanted = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      far |= (uint)!are_usual(bins, x + k, 1) << k;
      wanted |= (uint)(own[k] < (CACHED ? NO_SLOT : bins->count)) << k;
    }
    for (uint left = far & wanted; left != 0; left &= left - 1) {
      add_any_item(bins, word_item(own, lowest_bit(left)), term_item(x, lowest_bit(left)), sums);
    }
    UNROLLED for (uint k = 0; k < ITEMS; ++k) x[k] = has_bit(far, k) ? 0 : x[k];
  }
  if (has_usual_terms(bins)) add_usual_items(bins, own, x, sums);
}
