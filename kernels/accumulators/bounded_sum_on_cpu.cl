// A CPU's exact sums and scans of blocks of neighbouring terms, in vectors. A block is added up in levels of doubles,
// each of which takes the rounding errors of the one above (Ogita, Rump and Oishi's SumK).
#include "cpu/eight_floats.cl"
#include "cpu/large_double.cl"

#define BLOCK_BITS 9
#define BLOCK (1 << BLOCK_BITS)
// No term of a block passes through 2^DEPTH_BITS additions in one level.
#define DEPTH_BITS 7
#define LEVELS 3
// Beyond this place a block's sum could overflow.
#define HIGHEST_TOP (UNIT_PLACE + 1012)

// From 8 to BLOCK terms.
typedef struct {
  ulong start;
  uint count;
#if !TERM_IS_ARRAY
  // They are kept, since a fused input may be slow to read again.
  term_t terms[BLOCK];
#endif
} Block;

#if TERM_IS_ARRAY
#define BLOCK_TERMS(block) (op->term_data + (block)->start)
#else
#define BLOCK_TERMS(block) ((block)->terms)
#endif

INLINE void load_block(const Operands* op, ulong start, uint count, ulong end, Block* block) {
  block->start = start;
  block->count = count;
#if !TERM_IS_ARRAY
  load_terms(op, start, count, end, block->terms);
#endif
}

// The terms after the last whole eight, among zeros.
INLINE Terms8 last_terms(const Operands* op, const Block* block) {
  const Terms8 bits = vload8(0, BLOCK_TERMS(block) + (block->count - 8));
  return (Terms8)(7, 6, 5, 4, 3, 2, 1, 0) < (term_t)(block->count % 8) ? bits : (Terms8)0;
}

INLINE void add_to_levels(double8* sums, uint level, uint levels, double8 x) {
  UNROLLED for (; level + 1 < levels; ++level) {
    const double8 before = sums[level], after = before + x, from_x = after - before;
    x = (before - (after - from_x)) + (x - from_x);
    sums[level] = after;
  }
  sums[levels - 1] += x;
}

typedef struct {
  double levels[LEVELS];
  Sizes sizes;
} BlockSum;

INLINE BlockSum sum_block(const Operands* op, const Block* block, uint levels, double scale) {
  const Terms8 last = last_terms(op, block);
  double8 sums[LEVELS] = {eight_doubles(last) * scale, 0, 0};
  Sizes8 sizes = no_sizes8();
  include_sizes(&sizes, last);
#pragma unroll 2
  for (ulong i = 0; i < block->count / 8 * 8; i += 8) {
    prefetch_block(op, block->start + i, 8);
    const Terms8 bits = vload8(0, BLOCK_TERMS(block) + i);
    include_sizes(&sizes, bits);
    add_to_levels(sums, 0, levels, eight_doubles(bits) * scale);
    // A lone level takes turns between two sums, as each addition would wait for the one before.
    const double8 other = sums[1];
    if (levels == 1) sums[1] = sums[0], sums[0] = other;
  }
  if (levels == 1) return (BlockSum){{sum_of_lanes(sums[0] + sums[1])}, all_sizes(sizes)};
  UNROLLED for (uint step = 0; step < 3; ++step) {
    UNROLLED for (int level = levels - 1; level >= 0; --level) {
      const double8 own = sums[level];
      add_to_levels(sums, level, levels, step == 0 ? own.s45670123 : (step == 1 ? own.s23016745 : own.s10325476));
    }
  }
  return (BlockSum){{sums[0].s0, sums[1].s0, sums[2].s0}, all_sizes(sizes)};
}

INLINE int top_of(Sizes sizes) { return place_of_size(sizes.largest) + TERM_DIGITS; }

// The place of the last bit that so many levels are sure to hold.
INLINE int last_held(Sizes sizes, uint levels) { return top_of(sizes) + BLOCK_BITS - 53 - (levels - 1) * (53 - DEPTH_BITS); }
INLINE bool holds_all(Sizes sizes, uint levels) { return TERM_IS_HALF || last_held(sizes, levels) <= (int)place_of_size(sizes.smallest); }

INLINE void ${name}_add_levels(${name}_t* sum, const BlockSum* found, uint levels) {
  UNROLLED for (int level = levels - 1; level >= 0; --level) ${name}_add_real(sum, found->levels[level]);
  const double lost = unit_at(last_held(found->sizes, levels) + DEPTH_BITS);
  sum->rest = widened(sum->rest, holds_all(found->sizes, levels) ? 0 : lost);
}

INLINE Sizes ${name}_add_block(const Operands* op, ${name}_t* sum, const Block* block) {
  const uint levels = TERM_SIZE == 8 ? 2 : 1;
  BlockSum found = sum_block(op, block, levels, 1);
  const bool is_finite = top_of(found.sizes) <= TERM_HIGHEST + TERM_DIGITS;
  if (TERM_SIZE == 8 && !is_finite) {
    // Scaled down, the finite terms cannot overflow and pass for an infinity.
    if (!isnan(sum->leading[0])) ${name}_add_real(sum, sum_block(op, block, 1, 0x1p-16).levels[0]);
  } else if (TERM_SIZE == 8 && top_of(found.sizes) > HIGHEST_TOP) {
    ROLLED for (uint k = 0; k < block->count; ++k) ${name}_add(sum, BLOCK_TERMS(block)[k], true, 0);
  } else if (IS_TIGHT && is_finite && !holds_all(found.sizes, levels)) {
    found = sum_block(op, block, LEVELS, 1);
    ${name}_add_levels(sum, &found, LEVELS);
  } else {
    ${name}_add_levels(sum, &found, levels);
  }
  return found.sizes;
}

#define ${NAME}_ADDS_RUNS

INLINE void ${name}_add_run(const Operands* op, ${name}_t* total, ulong i, ulong end, ulong position) {
  ${name}_t sum = *total;
  while (end - i >= 8) {
    Block block;
    load_block(op, i, end - i <= BLOCK ? end - i : min(end - i - 8, (ulong)BLOCK), end, &block);
    ${name}_add_block(op, &sum, &block);
    i += block.count;
  }
  double plain = 0;
  Sizes sizes = no_sizes();
  const bool is_plain = TERM_SIZE < 8 && !IS_TIGHT && i < end;
  ROLLED for (; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    if (!is_plain) ${name}_add(&sum, x, true, 0);
    plain += term_decode(x);
    include_size(&sizes, x);
  }
  if (is_plain) ${name}_add_rounded(&sum, plain, sizes, 3);
  *total = sum;
}

#if IS_SCAN && RESULT_SIZE >= 4
typedef double Lane;
typedef double8 Lanes;
#include "accumulators/scan_lanes.cl"

#define ${NAME}_SCANS_BLOCKS 1
// Below this place a splitter would be subnormal.
#define LOWEST_TOP (UNIT_PLACE - 942)

// Every prefix lies below place `top`. Doubles are scanned in two parts, of which the upper is exact. The
// other part, or the only one, is exact too or lies within a margin. False if that leaves a doubt.
INLINE bool ${name}_round_prefixes(const Operands* op, const ${name}_t* before, const Block* block, int top,
                                   int lowest, Results* results) {
  const bool splits = RESULT_SIZE == 8;
  const double splitter = large_double(top - 51);
  const double carry = before->leading[0] + before->rest.middle;
  const double upper_carry = splits ? carry + splitter - splitter : 0;
  const double carry_rest = error_of(before->leading[0], before->rest.middle, carry);
  const double lower_carry = carry - upper_carry + carry_rest;

  const int last = (splits ? top - 51 + BLOCK_BITS : top) - 51;
  const bool is_exact = before->rest.error == 0 && lowest >= last &&
                        error_of(carry - upper_carry, carry_rest, lower_carry) == 0 &&
                        lower_carry + large_double(last) - large_double(last) == lower_carry;
  const double margin = is_exact ? 0 : 2 * before->rest.error + unit_at(last + BLOCK_BITS - 2);

  double8 uppers = upper_carry, lowers = lower_carry;
  uint8 differences = 0;
  for (ulong row = 0; row < block->count / 8; ++row) {
    const double8 terms = eight_doubles(vload8(row, BLOCK_TERMS(block)));
#if RESULT_SIZE == 8
    const double8 part = terms + splitter - splitter;
    const double8 high = scan_lanes(part, &uppers), low = scan_lanes(terms - part, &lowers);
    results[row].longs = as_ulong8(high + (low + margin));
    const uint16 changes = as_uint16(results[row].longs ^ as_ulong8(high + (low - margin)));
    differences |= changes.lo | changes.hi;
#else
    const double8 prefixes = scan_lanes(terms, &lowers);
    results[row].words[0] = as_uint8(convert_float8(prefixes + margin));
    differences |= results[row].words[0] ^ as_uint8(convert_float8(prefixes - margin));
#endif
  }
  return !any(differences != 0);
}

// See fold/serial.cl.
INLINE bool ${name}_scan_block(const Operands* op, ${name}_t* sum, ulong i, uint count, bool writes,
                               bool streams) {
  Block block;
  load_block(op, i, count, i + count, &block);
  ${name}_t after = *sum;
  const Sizes sizes = ${name}_add_block(op, &after, &block);

  Results results[BLOCK / 8];
  if (UNLIKELY(!isfinite(after.leading[0]))) {
    if (nonfinite_of(sum->leading[0]) != nonfinite_of(after.leading[0])) return false;
    const result_t y = result_from_nonfinite(nonfinite_of(after.leading[0]));
    for (uint row = 0; row < count / 8; ++row) {
      UNROLLED for (uint k = 0; k < 8; ++k) results[row].lanes[k] = y;
    }
  } else {
    const int carry_top = (as_ulong(sum->leading[0] + sum->rest.middle) << 1 >> 53) + UNIT_PLACE - 1022;
    const int top = max(max(carry_top, top_of(sizes) + BLOCK_BITS) + 1, LOWEST_TOP);
    if (top > HIGHEST_TOP + BLOCK_BITS) return false;
    if (!${name}_round_prefixes(op, sum, &block, top, place_of_size(sizes.smallest), results)) return false;
  }
  for (uint row = 0; writes && row < count / 8; ++row) store_results(op, i + 8 * row, results + row, streams);
  *sum = after;
  return true;
}
#endif
