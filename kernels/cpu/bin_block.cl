#pragma once
// A block of a bincount's input as slots of private bins and fixed-point values, in loops that vectorise.
#include "blocks/bin_numbers.cl"
#include "cpu/large_double.cl"
#if EXACT
#include "blocks/sizes.cl"
#include "blocks/window.cl"

// A wide significand is added in two parts.
#define PARTS (TERM_DIGITS > 32 ? 2 : 1)
#define PART_BITS ((TERM_DIGITS + PARTS - 1) / PARTS)

// Part `part` of the term, times 2^shift. Its unit has place term_place(x) - shift + part * PART_BITS.
INLINE long fixed_part(term_t x, uint part, uint shift) {
  const term_signed value = term_significand(x);
  const long bits = part + 1 < PARTS ? value & ((1l << PART_BITS) - 1) : value >> part * PART_BITS;
  return (ulong)bits << shift;
}
#else
#define PARTS 1
#endif

typedef struct {
  // Slot `bin + window * count` has PARTS words. One more slot takes whatever belongs in none.
  global long* words;
  uint count;
  uint spare_slot;
#if EXACT
  Windows windows;
#endif
} PrivateBins;

INLINE bool is_for_other_rounds(const Operands* op, ulong start, uint length, Bin all_bins, uint base,
                                Bin first_bin, Bin round_bins) {
  uint matters = 0;
  VECTORISED for (ulong k = 0; k < length; ++k) {
    index_t index;
    index_load(op, start + k, &index);
    const Bin number = (Bin)index - base;
    matters |= (number - first_bin < round_bins) | (number >= all_bins);
  }
  return matters == 0;
}

typedef struct {
  uint slots[BLOCK];
  long values[PARTS][BLOCK];
} Block;

// Returns whether any element is left for the store, or has a bad index.
INLINE bool load_block(const Operands* op, ulong start, uint length, const PrivateBins* bins, Bin all_bins,
                       uint base, Bin first_bin, Block* block) {
  uint unusual = 0;
  VECTORISED for (ulong k = 0; k < length; ++k) {
    index_t index;
    term_t x;
    const bool indexed = index_load(op, start + k, &index);
    term_load(op, start + k, &x);
    const Bin number = (Bin)index - base;
    const Bin own = number - first_bin;
    bool fits = indexed & (own < bins->count);
    unusual |= indexed & (number >= all_bins);
#if EXACT
    const uint offset = term_place(x) - bins->windows.base;
    fits &= offset < bins->windows.span;
    unusual |= (offset >= bins->windows.span) & (term_magnitude(x) != 0);
    block->slots[k] = fits ? (uint)own + offset / 32 * bins->count : bins->spare_slot;
    UNROLLED for (uint part = 0; part < PARTS; ++part) {
      block->values[part][k] = fixed_part(x, part, offset % 32);
    }
#else
    block->slots[k] = fits ? (uint)own : bins->spare_slot;
    block->values[0][k] = x;
#endif
  }
  return unusual != 0;
}

#if EXACT && TERM_IS_FLOAT && TERM_SIZE >= 4 && TERM_IS_ARRAY && defined(cl_khr_fp64)
// As load_block but quicker, for floats that all lie in the usual window. False for others.
INLINE bool load_usual_block(const Operands* op, ulong start, uint length, const PrivateBins* bins,
                             Bin all_bins, uint base, Bin first_bin, Block* block) {
  const uint window = bins->windows.base + 32 * bins->windows.usual;
  // The top 51 bits of the window go in the last part. Only a double has a part for what lies below them.
  const uint cut = TERM_DIGITS + 31 - 51;
  const double upper = large_double(window + cut);
  const double lower = large_double(window);
  Sizes sizes = no_sizes();
  Bin last_bin = 0;
  VECTORISED for (ulong k = 0; k < length; ++k) {
    index_t index;
    term_t x;
    const Bin number = index_load(op, start + k, &index) ? (Bin)index - base : NO_BIN;
    term_load(op, start + k, &x);
    include_size(&sizes, x);
    last_bin = max(last_bin, number);
    const Bin own = number - first_bin;
    block->slots[k] = own < bins->count ? (uint)own + bins->windows.usual * bins->count : bins->spare_slot;
    const double high = term_decode(x) + upper;
    block->values[PARTS - 1][k] = (as_ulong(high) - as_ulong(upper)) << (cut - (PARTS - 1) * PART_BITS);
    if (PARTS == 2) block->values[0][k] = as_ulong(term_decode(x) - (high - upper) + lower) - as_ulong(lower);
  }
  // Subnormals might be flushed, and the very largest doubles overflow.
  const bool is_safe = window > UNIT_PLACE - 1000 && window < UNIT_PLACE + 900;
  return is_safe && last_bin < all_bins && place_of_size(sizes.smallest) >= window + (PARTS == 2 ? 0 : cut) &&
         place_of_size(sizes.largest) <= min(window + 31, (uint)TERM_HIGHEST);
}
#else
INLINE bool load_usual_block(const Operands* op, ulong start, uint length, const PrivateBins* bins,
                             Bin all_bins, uint base, Bin first_bin, Block* block) {
  return false;
}
#endif
