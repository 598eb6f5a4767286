#pragma once
// Exact float sums of small blocks. A block's terms nearly always lie close enough together for 64-bit
// integers to add them, and those vectorise where 128-bit ones do not.
#include "cpu/large_double.cl"

#define FOLD_BLOCK 32
#define WHOLE_BLOCK _Pragma("clang loop vectorize_width(8) interleave_count(4)")
// Only arrays go in blocks: LLVM 15 aborts on some fused inputs that are forced into vectors.
#define SUMS_BLOCKS (EXACT && !IN_LIMBS && TERM_IS_FLOAT && TERM_IS_ARRAY)

#if SUMS_BLOCKS
// A double's significand is cut in two.
#define PARTS (TERM_SIZE == 8 ? 2 : 1)
#define PART_DIGITS (TERM_SIZE == 8 ? 27 : TERM_DIGITS)

// The terms as multiples of the unit at `place`.
typedef struct {
  long parts[PARTS][FOLD_BLOCK];
  long sums[PARTS];
  uint place;
} Block;

// False if a sum of the terms might not fit.
INLINE bool load_block(const Operands* op, const Job* job, ulong i, Block* block) {
  term_t x[FOLD_BLOCK];
  Sizes sizes = no_sizes();
  WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) {
    term_load(op, i + k, &x[k]);
    include_size(&sizes, x[k]);
  }
  block->place = sizes.largest != 0 ? place_of_size(sizes.smallest) : job->base;
  if (sizes.largest != 0 && place_of_size(sizes.largest) - block->place > 63 - 5 - PART_DIGITS) return false;
  long lower = 0, upper = 0;
#if TERM_SIZE == 4 && defined(cl_khr_fp64)
  // Subnormals might be flushed.
  if (block->place > TERM_LOWEST && place_of_size(sizes.largest) - block->place <= 51 - TERM_DIGITS) {
    const double large = large_double(block->place);
    WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) {
      lower += block->parts[0][k] = as_ulong(term_decode(x[k]) + large) - as_ulong(large);
    }
    block->sums[0] = lower;
    return true;
  }
#endif
  WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) {
    const long significand = term_significand(x[k]);
    const uint shift = term_place(x[k]) - block->place;
    block->parts[0][k] = (ulong)(PARTS == 2 ? significand & ((1 << PART_DIGITS) - 1) : significand) << shift;
    if (PARTS == 2) block->parts[PARTS - 1][k] = (ulong)(significand >> PART_DIGITS) << shift;
    lower += block->parts[0][k];
    upper += block->parts[PARTS - 1][k];
  }
  block->sums[0] = lower;
  block->sums[PARTS - 1] = upper;
  return true;
}

INLINE Fixed fixed_of_parts(const Job* job, const Block* block, const long* sums) {
  const uint shift = block->place - job->base;
  const Fixed low = shifted(sums[0], shift);
  return PARTS == 2 ? add_fixed(low, shifted(sums[PARTS - 1], shift + PART_DIGITS)) : low;
}

INLINE result_t result_of_parts(const Job* job, const Block* block, const long* sums) {
#if PARTS == 1 && RESULT_SIZE == 4
  // See can_round() in blocks/fixed_point.cl.
  return as_uint((float)sums[0] * as_float((block->place + 127 - UNIT_PLACE) << 23));
#else
  return round_fixed(fixed_of_parts(job, block, sums), job->base);
#endif
}
#endif

// Appends a block that lies within one segment.
INLINE void take_block(const Operands* op, const Job* job, Total* total, ulong i) {
#if SUMS_BLOCKS
  Block block;
  if (load_block(op, job, i, &block)) {
    *total = add_fixed(*total, fixed_of_parts(job, &block, block.sums));
    return;
  }
#endif
  for (uint k = 0; k < FOLD_BLOCK; ++k) take_element(op, job, total, i + k, false);
}

// Appends elements that lie within one segment.
INLINE void take_elements(const Operands* op, const Job* job, Total* total, ulong i, ulong end) {
#if SUMS_BLOCKS
  for (; i + FOLD_BLOCK <= end; i += FOLD_BLOCK) take_block(op, job, total, i);
#elif CUTS_NONE && !IN_LIMBS && TERM_SIZE <= 32
  // Each step of an operator waits for the one before, so two halves go side by side.
  const ulong length = (end - i) / 2;
  Total later = no_total();
  for (const ulong middle = i + length; i < middle; ++i) {
    take_element(op, job, total, i, false);
    take_element(op, job, &later, i + length, false);
  }
  *total = combine(*total, later);
  i += length;
#endif
  for (; i < end; ++i) take_element(op, job, total, i, false);
}
