// Each work-item sums its chunk in blocks. The terms of a block nearly always lie close enough together
// for additions of doubles to be exact, and those vectorise. Other blocks go term by term.
#include "blocks/exact_total.cl"
#include "blocks/sizes.cl"

INLINE void add_each_term(const Operands* op, ulong start, ulong end, local GroupSum* sum) {
  for (ulong i = start; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    if (UNLIKELY(term_place(x) > TERM_HIGHEST)) {
      sum->nonfinite |= term_nonfinite(x);
      continue;
    }
    const Digits cut = digits_of_term(x);
    UNROLLED for (uint d = 0; d < (TERM_DIGITS > 33 && TERM_IS_FLOAT ? 3 : 2); ++d) {
      sum->limbs[cut.limb + d - FIRST_LIMB] += cut.digits[d];
    }
  }
}

#if TERM_IS_FLOAT && defined(cl_khr_fp64)
// The places that the terms of a block may cover for their sum to fit in a double.
#define EXACT_PLACES (53 - (31 - clz((uint)BLOCK)))

// A double is first split, without error, into a high and a low part (Rump, Ogita and Oishi).
#define IS_SPLIT (TERM_SIZE == 8)

INLINE double8 load_eight(const Operands* op, ulong i) {
  union {
    double8 whole;
    double lanes[8];
  } terms;
  UNROLLED for (uint k = 0; k < 8; ++k) {
    term_t x;
    term_load(op, i + k, &x);
    terms.lanes[k] = term_decode(x);
  }
  return terms.whole;
}

INLINE void add_lanes(double8 lanes, local GroupSum* sum) {
  const double4 four = lanes.lo + lanes.hi;
  const ulong bits = as_ulong(four.x + four.y + (four.z + four.w));
  const uint step = max((uint)(bits << 1 >> 53), 1u) - 1;
  add_digits(sum, digits_of(bits >> 63, (bits << 1 >> 1) - ((ulong)step << 52), step + UNIT_PLACE - 1074));
}

INLINE bool add_whole_block(const Operands* op, ulong start, uint lowest, uint highest, local GroupSum* sum) {
  const uint top = highest + TERM_DIGITS;
  // Subnormals might be flushed, and the very largest doubles overflow.
  if (lowest == TERM_LOWEST || highest > TERM_HIGHEST || top > UNIT_PLACE + 1000) return false;
  if (top - lowest > (IS_SPLIT ? 2 : 1) * EXACT_PLACES) return false;

  // Adding this rounds a term to a multiple of the place `top - EXACT_PLACES`.
  const double splitter = as_double((ulong)(top - EXACT_PLACES + 52 + 1023 - UNIT_PLACE) << 52 | 1ul << 51);
  double8 highs[2] = {0, 0};
  double8 lows[2] = {0, 0};
  for (ulong i = start; i < start + BLOCK; i += 16) {
    UNROLLED for (uint k = 0; k < 2; ++k) {
      const double8 terms = load_eight(op, i + 8 * k);
      const double8 high = IS_SPLIT ? terms + splitter - splitter : terms;
      highs[k] += high;
      lows[k] += terms - high;
      term_prefetch(op, i + 8 * k + 2 * BLOCK);
    }
  }
  add_lanes(highs[0] + highs[1], sum);
  if (IS_SPLIT) add_lanes(lows[0] + lows[1], sum);
  return true;
}
#else
INLINE bool add_whole_block(const Operands* op, ulong start, uint lowest, uint highest, local GroupSum* sum) {
  return false;
}
#endif

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  clear_group_sum(&sum);

  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += BLOCK) {
    const ulong block_end = min(start + BLOCK, end);
    Sizes sizes = no_sizes();
    VECTORISED for (ulong i = start; i < block_end; ++i) {
      term_t x;
      term_load(&op, i, &x);
      include_size(&sizes, x);
    }
    if (TERM_IS_FLOAT && sizes.largest == 0) continue;

    const uint lowest = place_of_size(sizes.smallest);
    const uint highest = place_of_size(sizes.largest);
    sum.lowest = min(sum.lowest, lowest);
    sum.highest = max(sum.highest, highest);
    if (block_end - start < BLOCK || !add_whole_block(&op, start, lowest, highest, &sum)) {
      add_each_term(&op, start, block_end, &sum);
    }
  }
  hand_in(&sum, sums);
}
