#pragma once
// A group's bins in local memory: integers of WORDS 32-bit words. With HALF_WORDS, two counts share a word.
// With HALF_TOPS, two sums share their upper word: each half holds a signed number plus 0x8000.
#include "bins/bin_numbers.cl"
#include "bins/global_bins.cl"
#include "platform/warp.cl"
#if HALF_TOPS
// Eight merged terms must fit in 48 bits.
#define BAND_PLACES 21
#define BAND_MARGIN 4
#endif
#if EXACT
#include "exact/sizes.cl"
#include "bins/bands.cl"
#endif

#define NO_SLOT UINT_MAX

// Where the bins are SLICED, many items are other groups'. Adding those to a slot beyond the group's bins
// costs less than branching round them. One more block of slots gives each lane spare ones.
#define SLOT_BLOCK 64
#define ALL_SLOTS (SLOTS + SLOT_BLOCK)
// A work-item takes every GROUP-th slot, and a word of the spills has a bit for so many of its turns.
#define TURNS 32
#define SPILL_WORDS 64
#define HALVES (HALF_WORDS || HALF_TOPS)

// No two lanes' spare slots share a bank, and neighbouring items get different ones, lest they be merged.
INLINE uint spare_slot(uint k) { return SLOTS + 2 * (local_id() % 32) + (local_id() / 16 + k) % 2; }

typedef struct {
  uint words[WORDS * ALL_SLOTS - (HALVES ? ALL_SLOTS / 2 : 0)];
#if CACHED
  // With far too many bins, a slot belongs to the first bin that asks for it.
  uint owners[SLOTS];
#endif
#if DOUBLE_BINS
  uint next_residue;
#endif
  Status status;
  uint sampled_places;
  uint samples;
  // Bins share bits, and one is set if any of its bins has had something put in the global bins.
  uint spills[SPILL_WORDS];
} BinSpace;

typedef struct {
  local BinSpace* space;
  // The group's own bin 0, in the global bins.
  uint first;
  // Slot `slot + band * count` is that band of the slot.
  uint count;
  uint band_count;
#if EXACT
  Bands bands;
#endif
} LocalBins;

// With HALVES, an even slot and the next share their top word.
INLINE uint half_shift(uint slot) { return slot * 16 % 32; }

INLINE uint word_index(uint slot, uint w) {
  return w * ALL_SLOTS + (HALVES && w == WORDS - 1 ? slot / 2 : slot);
}

// What a slot's share of its top word says.
INLINE int top_in(uint word, uint slot) {
  return HALVES ? (word >> half_shift(slot) & 0xffff) - (HALF_TOPS ? 0x8000 : 0) : word;
}

INLINE int word_of(const local BinSpace* space, uint slot, uint w) {
  const uint word = space->words[word_index(slot, w)];
  return w == WORDS - 1 ? top_in(word, slot) : word;
}

INLINE void clear_slot(local BinSpace* space, uint slot) {
  UNROLLED for (uint w = 0; w < WORDS; ++w) {
    const bool is_half = HALVES && w == WORDS - 1;
    if (!is_half || half_shift(slot) == 0)
      space->words[word_index(slot, w)] = is_half && HALF_TOPS ? 0x80008000 : 0;
  }
#if CACHED
  space->owners[slot] = NO_SLOT;
#endif
}

INLINE local uint* spills_of(local BinSpace* space, uint own) {
  return space->spills + (own / (TURNS * GROUP) * ((GROUP + 31) / 32) + own % GROUP / 32) % SPILL_WORDS;
}

INLINE void note_spill(local BinSpace* space, uint own) {
  if (!CACHED) atomic_or(spills_of(space, own), 1u << own / GROUP % TURNS);
}

// Clears `count` bins. `sample` is ITEMS of this work-item's terms. Ends with a barrier.
INLINE LocalBins open_bins(local BinSpace* space, uint first, uint count, const term_t* sample) {
  LocalBins bins = {space, first, CACHED ? SLOTS : count, 1};
#if EXACT
  bins.band_count = clamp(SLOTS / max(bins.count, 1u), 1u, (uint)min(MAX_BANDS, BAND_LIMIT));
#endif
  const uint used = SLICED ? ALL_SLOTS : bins.count * bins.band_count;
  for (uint slot = local_id(); slot < used; slot += GROUP) clear_slot(space, slot);
  for (uint k = local_id(); k < SPILL_WORDS; k += GROUP) space->spills[k] = 0;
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
  bins.bands = place_bands(bins.band_count, space->sampled_places, space->samples);
  // A slot's sum must stay below LARGEST_ADDEND.
  if (DOUBLE_BINS && bins.bands.base > UNIT_PLACE + 880) bins.bands.span = 0;
#endif
  return bins;
}

// A slot's lowest two words.
INLINE long integer_in(const local BinSpace* space, uint slot) {
  return upsample(WORDS == 1 ? 0 : word_of(space, slot, 1), (uint)word_of(space, slot, 0));
}

#if DOUBLE_BINS
INLINE void empty_slot(const LocalBins* bins, uint slot, GlobalBins* sums, uint bin) {
  const long bits = integer_in(bins->space, slot);
  const long lower = (long)((ulong)bits << 16) >> 16;
  const long upper = WORDS == 3 ? word_of(bins->space, slot, WORDS - 1) * 0x10000l + ((ulong)bits >> 48) : bits >> 48;
  ROLLED for (uint k = 0; k < 2; ++k) {
    add_global_units(sums, bin, k == 0 ? upper + (lower < 0) : lower, bins->bands.base + (k == 0 ? 48 : 0));
  }
}
#elif EXACT
// A slot's words, shifted into line with the limbs. Balanced digits leave zeros above a negative sum.
INLINE void read_slot(const local BinSpace* space, uint slot, uint place, long* digits) {
  long carry = 0;
  int below = 0;
  UNROLLED for (uint w = 0; w < WORDS; ++w) {
    const int word = word_of(space, slot, w);
    const long value = carry + ((long)word + (below < 0)) * (1l << place % 32);
    digits[w] = (int)value;
    carry = (value >> 32) + ((int)value < 0);
    below = word;
  }
  digits[WORDS] = carry;
}

INLINE void empty_slot(const LocalBins* bins, uint slot, GlobalBins* sums, uint bin) {
  for (uint band = 0; band < bins->band_count; ++band) {
    const uint own = slot + band * bins->count;
    if (BAND_LIMIT > 1 && (integer_in(bins->space, own) | word_of(bins->space, own, WORDS - 1)) == 0) continue;
    const uint place = bins->bands.base + 32 * band;
    long digits[WORDS + 1];
    read_slot(bins->space, own, place, digits);
    // Slots are emptied so seldom that a limb has room for longer digits, which spares the global bins an
    // atomic.
    if (abs(digits[WORDS]) < 1 << 12) {
      digits[WORDS - 1] += digits[WORDS] * (1l << 32);
      digits[WORDS] = 0;
    }
    UNROLLED for (uint d = 0; d <= WORDS; ++d) add_global_digit(sums, bin, place / 32 + d, digits[d]);
  }
}
#else
INLINE void empty_slot(const LocalBins* bins, uint slot, GlobalBins* sums, uint bin) {
  add_global_sum(sums, bin, integer_in(bins->space, slot));
}
#endif

// Put a barrier before this.
INLINE void empty_bins(const LocalBins* bins, GlobalBins* sums) {
  for (uint slot = local_id(); slot < bins->count; slot += GROUP) {
#if CACHED
    if (bins->space->owners[slot] != NO_SLOT) empty_slot(bins, slot, sums, bins->space->owners[slot]);
#else
    empty_slot(bins, slot, sums, bins->first + slot);
#endif
  }
}
