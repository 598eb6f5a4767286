// Each work-item sums its chunk in blocks. The terms of a block nearly always lie close enough together
// for additions of doubles to be exact, and those vectorise. Other blocks go term by term.
#include "blocks/exact_total.cl"
#include "blocks/sizes.cl"
#include "cpu/large_double.cl"

INLINE void add_each_term(const term_t* terms, uint count, local GroupSum* sum) {
  for (uint i = 0; i < count; ++i) {
    const term_t x = terms[i];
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

INLINE double8 load_eight(const term_t* terms) {
  union {
    double8 whole;
    double lanes[8];
  } eight;
  UNROLLED for (uint k = 0; k < 8; ++k) eight.lanes[k] = term_decode(terms[k]);
  return eight.whole;
}

INLINE void add_lanes(double8 lanes, local GroupSum* sum) {
  const double4 four = lanes.lo + lanes.hi;
  const ulong bits = as_ulong(four.x + four.y + (four.z + four.w));
  const uint step = max((uint)(bits << 1 >> 53), 1u) - 1;
  add_digits(sum, digits_of(bits >> 63, (bits << 1 >> 1) - ((ulong)step << 52), step + UNIT_PLACE - 1074));
}

// Terms that cover more places are first split, without error, into a high and a low part (Rump, Ogita and
// Oishi).
INLINE void add_as_doubles(const Operands* op, ulong start, const term_t* terms, uint top, bool splits,
                           local GroupSum* sum) {
  const double splitter = large_double(top - EXACT_PLACES);
  double8 highs[2] = {0, 0};
  double8 lows[2] = {0, 0};
  for (uint i = 0; i < BLOCK; i += 16) {
    UNROLLED for (uint k = 0; k < 2; ++k) {
      const double8 eight = load_eight(terms + i + 8 * k);
      const double8 high = splits ? eight + splitter - splitter : eight;
      highs[k] += high;
      lows[k] += eight - high;
      term_prefetch(op, start + i + 8 * k + 2 * BLOCK);
    }
  }
  add_lanes(highs[0] + highs[1], sum);
  if (splits) add_lanes(lows[0] + lows[1], sum);
}

INLINE bool add_whole_block(const Operands* op, ulong start, const term_t* terms, uint lowest, uint highest,
                            local GroupSum* sum) {
  const uint top = highest + TERM_DIGITS;
  // Subnormals might be flushed, and the very largest doubles overflow.
  if (lowest == TERM_LOWEST || highest > TERM_HIGHEST || top > UNIT_PLACE + 1000) return false;
  if (top - lowest > 2 * EXACT_PLACES) return false;
  if (TERM_SIZE == 8 || top - lowest > EXACT_PLACES) {
    add_as_doubles(op, start, terms, top, true, sum);
  } else {
    add_as_doubles(op, start, terms, top, false, sum);
  }
  return true;
}
#else
INLINE bool add_whole_block(const Operands* op, ulong start, const term_t* terms, uint lowest, uint highest,
                            local GroupSum* sum) {
  return false;
}
#endif

// Adds up to BLOCK terms.
INLINE void add_block(const Operands* op, ulong start, uint count, local GroupSum* sum) {
  // They are kept, since a fused input may be slow to read again.
  term_t terms[BLOCK];
  Sizes sizes = no_sizes();
#if TERM_IS_ARRAY
  VECTORISED for (uint k = 0; k < count; ++k) {
    term_load(op, start + k, &terms[k]);
    include_size(&sizes, terms[k]);
  }
#else
  // Forced into vectors, a gather takes nearly twice as long.
  for (uint k = 0; k < count; ++k) term_load(op, start + k, &terms[k]);
  VECTORISED for (uint k = 0; k < count; ++k) include_size(&sizes, terms[k]);
#endif
  if (TERM_IS_FLOAT && sizes.largest == 0) return;

  const uint lowest = place_of_size(sizes.smallest);
  const uint highest = place_of_size(sizes.largest);
  sum->lowest = min(sum->lowest, lowest);
  sum->highest = max(sum->highest, highest);
  if (count < BLOCK || !add_whole_block(op, start, terms, lowest, highest, sum)) {
    add_each_term(terms, count, sum);
  }
}

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  clear_group_sum(&sum);

  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += BLOCK) {
    add_block(&op, start, min(end - start, (ulong)BLOCK), &sum);
  }
  hand_in(&sum, sums);
}
