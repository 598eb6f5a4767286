#pragma once
// A tile of a bincount's input as slots of private bins and fixed-point values, in loops that vectorise.
#include "bins/bin_numbers.cl"
#include "cpu/large_double.cl"
#include "platform/lanes.cl"
#if EXACT
#include "bins/bands.cl"
#include "cpu/eight_floats.cl"

// A wide significand is added in two parts.
#define PARTS (RESULT_IS_FLOAT && TERM_DIGITS > 32 ? 2 : 1)
#define PART_BITS ((TERM_DIGITS + PARTS - 1) / PARTS)

// Part `part` of the term, times 2^shift. Its unit has place term_place(x) - shift + part * PART_BITS.
INLINE long fixed_part(term_t x, uint part, uint shift) {
  const term_signed value = term_significand(x);
  const long bits = part + 1 < PARTS ? value & ((1l << PART_BITS) - 1) : value >> part * PART_BITS;
  return (ulong)bits << shift;
}
#else
#define PARTS 1
#define PART_BITS 64
#endif

typedef struct {
  // Slot `bin + band * count` has PARTS words. One more slot takes whatever belongs in none.
  global long* words;
  uint count;
  uint spare_slot;
#if EXACT
  Bands bands;
#endif
} PrivateBins;

// Once the bins are filled, the spare slot tells where the bands lie.
INLINE global long* lowest_place(const PrivateBins* bins) {
  return bins->words + (ulong)bins->spare_slot * PARTS;
}

INLINE bool is_for_other_rounds(const Operands* op, ulong start, Bin all_bins, uint base, Bin first_bin,
                                Bin round_bins) {
  uint matters = 0;
  VECTORISED for (ulong k = 0; k < TILE; ++k) {
    index_t index;
    index_load(op, start + k, &index);
    const Bin number = (Bin)index - base;
    matters |= (number - first_bin < round_bins) | (number >= all_bins);
  }
  return matters == 0;
}

typedef struct __attribute__((aligned(64))) {
  uint slots[TILE];
  long values[PARTS][TILE];
} BinTile;

INLINE void clear_tile(const PrivateBins* bins, BinTile* tile) {
  for (uint k = 0; k < TILE; ++k) {
    tile->slots[k] = bins->spare_slot;
    UNROLLED for (uint part = 0; part < PARTS; ++part) tile->values[part][k] = 0;
  }
}

// Returns whether any element is left for the global bins, or has a bad index.
INLINE bool load_any_tile(const Operands* op, ulong start, const PrivateBins* bins, Bin all_bins, uint base,
                          Bin first_bin, BinTile* tile) {
  uint unusual = 0;
  VECTORISED for (ulong k = 0; k < TILE; ++k) {
    index_t index;
    term_t x;
    const bool indexed = index_load(op, start + k, &index);
    term_load(op, start + k, &x);
    const Bin number = (Bin)index - base;
    const Bin own = number - first_bin;
    bool fits = indexed & (own < bins->count);
    unusual |= indexed & (number >= all_bins);
#if RESULT_IS_FLOAT
    const uint offset = term_place(x) - bins->bands.base;
    fits &= offset < bins->bands.span;
    unusual |= (offset >= bins->bands.span) & (term_magnitude(x) != 0);
    tile->slots[k] = fits ? (uint)own + offset / 32 * bins->count : bins->spare_slot;
    UNROLLED for (uint part = 0; part < PARTS; ++part) {
      tile->values[part][k] = fixed_part(x, part, offset % 32);
    }
#else
    // A private bin is signed.
    const bool is_too_large = EXACT && !TERM_IS_SIGNED && (long)x < 0;
    fits &= !is_too_large;
    unusual |= is_too_large;
    tile->slots[k] = fits ? (uint)own : bins->spare_slot;
    tile->values[0][k] = x;
#endif
  }
  return unusual != 0;
}

#if EXACT && TERM_IS_FLOAT && TERM_SIZE >= 4 && TERM_IS_ARRAY && TILE >= 8 && defined(cl_khr_fp64)
// The least size of a normal float at that place. See exact/sizes.cl.
INLINE uint size_of_place(uint place) {
  return (place + 1 - TERM_LOWEST) << (32 - 8 * TERM_SIZE + TERM_DIGITS);
}

#if WIDE_BINS
typedef ulong8 Bin8;
#else
typedef uint8 Bin8;
#endif

INLINE Bin8 load_eight_bins(const Operands* op, ulong i, uint base) {
  union {
    Bin8 whole;
    Bin lanes[8];
  } eight;
  UNROLLED for (uint k = 0; k < 8; ++k) {
    index_t index;
    eight.lanes[k] = index_load(op, i + k, &index) ? (Bin)index : NO_BIN + base;
  }
  return eight.whole - base;
}

// As load_any_tile but quicker, for floats that all lie in the usual band. False for others.
INLINE bool load_usual_tile(const Operands* op, ulong start, const PrivateBins* bins, Bin all_bins, uint base,
                            Bin first_bin, BinTile* tile) {
  const uint band = bins->bands.base + 32 * bins->bands.usual;
  // The top 51 bits of the band go in the last part. Only a double has a part for what lies below them.
  const uint cut = TERM_DIGITS + 31 - 51;
  const double upper = large_double(band + cut);
  const double lower = large_double(band);
  const uint least = size_of_place(band + (PARTS == 2 ? 0 : cut));
  const uint too_large = size_of_place(min(band + 31, (uint)TERM_HIGHEST) + 1);
  Sizes8 sizes = no_sizes8();
  Bin8 last_bin = 0;
  UNROLLED for (uint k = 0; k < TILE; k += 8) {
    const Bin8 numbers = load_eight_bins(op, start + k, base);
    last_bin = max(last_bin, numbers);
    const Bin8 own = IN_ROUNDS ? numbers - first_bin : numbers;
    uint8 slots = convert_uint8(own) + bins->bands.usual * bins->count;
    if (IN_ROUNDS) slots = convert_int8(own < (Bin)bins->count) ? slots : bins->spare_slot;
    vstore8(slots, 0, tile->slots + k);

    const Terms8 bits = vload8(0, op->term_data + start + k);
    include_sizes(&sizes, bits);
    const double8 terms = eight_doubles(bits);
    const double8 high = terms + upper;
    const ulong8 units = (as_ulong8(high) - as_ulong(upper)) << (cut - (PARTS - 1) * PART_BITS);
    vstore8(as_long8(units), 0, tile->values[PARTS - 1] + k);
#if PARTS == 2
    vstore8(as_long8(terms - (high - upper) + lower) - as_long(lower), 0, tile->values[0] + k);
#endif
  }
  // A double just under the band has the size of one at its very edge, so neither is taken.
  const int8 usual = convert_int8(last_bin < all_bins) & (top_lanes(sizes.smallest) >= least) &
                     (top_lanes(sizes.largest) < too_large);
  // Subnormals might be flushed, and the very largest doubles overflow.
  return all_lanes(usual) && (TERM_SIZE == 4 || (band > UNIT_PLACE - 1000 && band < UNIT_PLACE + 900));
}
#else
INLINE bool load_usual_tile(const Operands* op, ulong start, const PrivateBins* bins, Bin all_bins, uint base,
                            Bin first_bin, BinTile* tile) {
  return false;
}
#endif
