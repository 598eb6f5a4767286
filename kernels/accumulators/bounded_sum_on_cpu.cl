// A CPU's exact sums and scans of blocks, in vectors. Terms are split without error at fixed places, so that
// doubles add the upper parts exactly (Rump, Ogita and Oishi).
#include "cpu/eight_floats.cl"
#include "cpu/large_double.cl"

#define BLOCK_BITS 9
#define BLOCK (1 << BLOCK_BITS)
// The places that the terms of a block may cover for their sum to fit in a double.
#define LEVEL_PLACES (53 - BLOCK_BITS)
#define LEVELS 3
// Beyond these places a splitter would overflow, or be subnormal.
#define HIGHEST_TOP (UNIT_PLACE + 1012)
#define LOWEST_TOP (UNIT_PLACE - 1074 + LEVELS * LEVEL_PLACES)

// Up to BLOCK terms, a multiple of 8.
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

typedef struct {
  double levels[LEVELS];
  Sizes sizes;
} BlockSum;

// With more than one level, the terms must lie below place `top`.
INLINE BlockSum sum_block(const Operands* op, const Block* block, uint levels, int top) {
  double8 sums[LEVELS] = {0};
  Sizes8 sizes = no_sizes8();
#pragma unroll 2
  for (ulong i = 0; i < block->count; i += 8) {
    prefetch_block(op, block->start + i, 8);
    const Terms8 bits = vload8(0, BLOCK_TERMS(block) + i);
    include_sizes(&sizes, bits);
    double8 rest = eight_doubles(bits);
    UNROLLED for (uint level = 0; level + 1 < levels; ++level) {
      const double splitter = large_double(top - (level + 1) * LEVEL_PLACES);
      const double8 part = rest + splitter - splitter;
      sums[level] += part;
      rest -= part;
    }
    // A lone level takes turns between two sums, as each addition would wait for the one before.
    const double8 other = sums[levels == 1 ? 1 : levels - 1];
    if (levels == 1) sums[1] = sums[0];
    sums[levels - 1] = other + rest;
  }
  if (levels == 1) sums[0] += sums[1];
  BlockSum found = {{0}, all_sizes(sizes)};
  UNROLLED for (uint level = 0; level < levels; ++level) found.levels[level] = sum_of_lanes(sums[level]);
  return found;
}

INLINE int top_of(Sizes sizes) { return place_of_size(sizes.largest) + TERM_DIGITS; }

// The terms' sizes are known only once they are summed. So a block is first taken to be like the one before.
typedef struct {
  int top;
  // Whether it needs all the levels. If not, doubles take two and narrower floats one.
  bool is_wide;
} Guess;

INLINE Sizes ${name}_add_block(const Operands* op, ${name}_t* sum, const Block* block, Guess* guess) {
  const bool was_wide = TERM_SIZE == 8 && guess->is_wide;
  BlockSum found = was_wide ? sum_block(op, block, LEVELS, guess->top)
                            : sum_block(op, block, TERM_SIZE == 8 ? 2 : 1, guess->top);
  const int top = top_of(found.sizes), lowest = place_of_size(found.sizes.smallest);
  const bool is_finite = top <= TERM_HIGHEST + TERM_DIGITS;
  if (TERM_SIZE < 8 && (TERM_IS_HALF || !IS_TIGHT || !is_finite || top - lowest <= LEVEL_PLACES)) {
    ${name}_add_rounded(sum, found.levels[0], found.sizes, BLOCK_BITS);
  } else if (!is_finite) {
    // Scaled down, the finite terms cannot overflow and pass for an infinity.
    double8 scaled = 0;
    for (uint row = 0; row < block->count / 8; ++row) scaled += eight_doubles(vload8(row, BLOCK_TERMS(block))) * 0x1p-16;
    ${name}_add_real(sum, sum_of_lanes(scaled));
  } else if (top > HIGHEST_TOP) {
    for (uint k = 0; k < block->count; ++k) ${name}_add(sum, BLOCK_TERMS(block)[k], true, 0);
  } else {
    const bool is_covered = guess->top - lowest <= (was_wide ? LEVELS : 2) * LEVEL_PLACES;
    // What is lost far below the total does no harm.
    const bool is_near = was_wide && ilogb(sum->leading[0]) >= guess->top - UNIT_PLACE - 16;
    const bool again = TERM_SIZE < 8 || top > guess->top || !(is_covered || is_near);
    if (again) {
      guess->top = max(top + 2, LOWEST_TOP);
      found = sum_block(op, block, LEVELS, guess->top);
    }
    if (again || was_wide) {
      const int last = guess->top - LEVELS * LEVEL_PLACES;
      if (last > lowest) sum->rest = widened(sum->rest, unit_at(last + BLOCK_BITS));
      ${name}_add_real(sum, found.levels[2]);
    }
    ${name}_add_real(sum, found.levels[1]);
    ${name}_add_real(sum, found.levels[0]);
    guess->is_wide = guess->top - lowest > 2 * LEVEL_PLACES;
  }
  return found.sizes;
}

INLINE Guess first_guess(const Operands* op, const Block* block) {
  Sizes sizes = no_sizes();
  UNROLLED for (uint k = 0; k < 2; ++k) include_size(&sizes, BLOCK_TERMS(block)[k]);
  return (Guess){clamp(top_of(sizes) + 6, LOWEST_TOP, HIGHEST_TOP), false};
}

#define ${NAME}_ADDS_RUNS

INLINE void ${name}_add_run(const Operands* op, ${name}_t* total, ulong i, ulong end, ulong position) {
  ${name}_t sum = *total;
  for (Guess guess = {0, false}; end - i >= 32 || (guess.top != 0 && end - i >= 8);) {
    Block block;
    load_block(op, i, min(end - i, (ulong)BLOCK) / 8 * 8, end, &block);
    if (guess.top == 0) guess = first_guess(op, &block);
    ${name}_add_block(op, &sum, &block, &guess);
    i += block.count;
  }
  double plain = 0;
  Sizes sizes = no_sizes();
  ROLLED for (; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    if (TERM_SIZE == 8 || IS_TIGHT) ${name}_add(&sum, x, true, 0);
    plain += term_decode(x);
    include_size(&sizes, x);
  }
  if (TERM_SIZE < 8 && !IS_TIGHT) ${name}_add_rounded(&sum, plain, sizes, 5);
  *total = sum;
}

#if IS_SCAN && RESULT_SIZE >= 4
typedef double Lane;
typedef double8 Lanes;
#include "accumulators/scan_lanes.cl"

#define ${NAME}_SCANS_BLOCKS 1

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
  Guess guess = first_guess(op, &block);
  ${name}_t after = *sum;
  const Sizes sizes = ${name}_add_block(op, &after, &block, &guess);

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
