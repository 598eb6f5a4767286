// Sums a work-item's chunk exactly, in blocks. The terms of a block nearly always lie close enough together
// for additions of doubles to be exact, and those vectorise. Other blocks go term by term.
#include "blocks/exact_total.cl"
#include "cpu/eight_floats.cl"
#include "cpu/large_double.cl"
#include "cpu/prefetch.cl"

// A block has a row from each of several parts of the chunk, since a core reads them faster than one.
#define STREAMS (BLOCK >= 64 ? 4 : 1)
#define ROW (BLOCK / STREAMS)
#define AHEAD (AHEAD_BYTES / TERM_SIZE)

// A block, and what it inherits from those before it.
typedef struct {
  ulong start;
  ulong stride;
  ulong end_of_starts;
  // Where the terms begin that are too few for a block.
  ulong rest;
  bool may_prefetch;
  // The place that doubles are expected to lie below.
  uint guess;
  Sizes sizes;
#if !TERM_IS_ARRAY
  // They are kept, since a fused input may be slow to read again.
  term_t terms[STREAMS][ROW];
#endif
} Block;

INLINE void first_block(ulong begin, ulong end, Block* block) {
  block->start = begin;
  block->stride = (end - begin) / BLOCK * ROW;
  block->end_of_starts = begin + block->stride;
  block->rest = begin + STREAMS * block->stride;
  block->guess = UNIT_PLACE;
  block->sizes = no_sizes();
}

INLINE ulong row_start(const Block* block, uint row) { return block->start + row * block->stride; }

#if TERM_IS_ARRAY
INLINE void load_block(const Operands* op, ulong n, Block* block) { block->may_prefetch = true; }
#define ROW_TERMS(block, row) (op->term_data + row_start(block, row))
#else
INLINE void load_block(const Operands* op, ulong n, Block* block) {
  block->may_prefetch = row_start(block, STREAMS - 1) + ROW + AHEAD <= n;
  for (uint row = 0; row < STREAMS; ++row) {
    for (ulong k = 0; k < ROW; ++k) {
#if GATHERS
      if (block->may_prefetch) term_prefetch(op, row_start(block, row) + k + AHEAD / 8);
#endif
      // Loaded in place, an element that may be absent would take a masked store.
      term_t x;
      term_load(op, row_start(block, row) + k, &x);
      block->terms[row][k] = x;
    }
  }
}
#define ROW_TERMS(block, row) ((block)->terms[row])
#endif

INLINE void add_term(term_t x, Sizes* sizes, local GroupSum* sum) {
  include_size(sizes, x);
  if (UNLIKELY(term_place(x) > TERM_HIGHEST)) {
    sum->nonfinite |= term_nonfinite(x);
    return;
  }
  const Digits cut = digits_of_term(x);
  UNROLLED for (uint d = 0; d < (TERM_DIGITS > 33 && TERM_IS_FLOAT ? 3 : 2); ++d) {
    sum->limbs[cut.limb + d - FIRST_LIMB] += cut.digits[d];
  }
}

#if TERM_IS_FLOAT && defined(cl_khr_fp64)
// The places that the terms of a block may cover for their sum to fit in a double.
#define EXACT_PLACES (53 - (31 - clz((uint)BLOCK)))

typedef struct {
  double8 highs;
  double8 lows;
  Sizes sizes;
} Attempt;

// Terms that cover more places are first split, without error, into a high and a low part (Rump, Ogita and
// Oishi). That takes them to lie below place `top`.
INLINE Attempt sum_as_doubles(const Operands* op, const Block* block, bool splits, uint top) {
  const double splitter = large_double(top - EXACT_PLACES);
  double8 highs[2] = {0, 0};
  double8 lows = 0;
  Sizes8 sizes = no_sizes8();
  for (ulong i = 0; i < ROW; i += 16) {
    UNROLLED for (uint row = 0; row < STREAMS; ++row) {
      if (block->may_prefetch) PREFETCH_RUN(term, row_start(block, row) + i + AHEAD, 16);
      UNROLLED for (uint k = 0; k < 2; ++k) {
        const Terms8 bits = vload8(k, ROW_TERMS(block, row) + i);
        include_sizes(&sizes, bits);
        const double8 terms = eight_doubles(bits);
        const double8 high = splits ? terms + splitter - splitter : terms;
        highs[splits ? 0 : k] += high;
        if (splits) lows += terms - high;
      }
    }
  }
  return (Attempt){highs[0] + highs[1], lows, all_sizes(sizes)};
}

INLINE void add_lanes(double8 lanes, local GroupSum* sum) {
  const double4 four = lanes.lo + lanes.hi;
  const ulong bits = as_ulong(four.x + four.y + (four.z + four.w));
  const uint step = max((uint)(bits << 1 >> 53), 1u) - 1;
  add_digits(sum, digits_of(bits >> 63, (bits << 1 >> 1) - ((ulong)step << 52), step + UNIT_PLACE - 1074));
}

// The terms' sizes are known only once they are summed. So the first attempt takes doubles to lie below
// the guess, and narrower floats to need no split.
INLINE bool add_as_doubles(const Operands* op, Block* block, local GroupSum* sum) {
  const uint guess = block->guess;
  Attempt attempt = sum_as_doubles(op, block, TERM_SIZE == 8, guess);
  if (attempt.sizes.largest == 0) return true;
  const uint lowest = place_of_size(attempt.sizes.smallest);
  const uint highest = place_of_size(attempt.sizes.largest);
  const uint top = highest + TERM_DIGITS;
  // Subnormals might be flushed, and the very largest doubles overflow.
  if (lowest == TERM_LOWEST || highest > TERM_HIGHEST || top > UNIT_PLACE + 1000) return false;
  if (top - lowest > 2 * EXACT_PLACES) return false;

  const bool was_exact =
      TERM_SIZE == 8 ? top <= guess && guess - lowest <= 2 * EXACT_PLACES : top - lowest <= EXACT_PLACES;
  if (!was_exact) attempt = sum_as_doubles(op, block, true, top);
  block->guess = top + 2;
  add_lanes(attempt.highs, sum);
  if (TERM_SIZE == 8 || !was_exact) add_lanes(attempt.lows, sum);
  block->sizes.smallest = min(block->sizes.smallest, attempt.sizes.smallest);
  block->sizes.largest = max(block->sizes.largest, attempt.sizes.largest);
  return true;
}
#else
INLINE bool add_as_doubles(const Operands* op, Block* block, local GroupSum* sum) {
  return false;
}
#endif

INLINE void add_block(const Operands* op, ulong n, Block* block, local GroupSum* sum) {
  load_block(op, n, block);
  if (add_as_doubles(op, block, sum)) return;
  for (uint row = 0; row < STREAMS; ++row) {
    for (uint k = 0; k < ROW; ++k) add_term(ROW_TERMS(block, row)[k], &block->sizes, sum);
  }
}

// After the last block.
INLINE void add_rest(const Operands* op, ulong end, const Block* block, local GroupSum* sum) {
  Sizes sizes = block->sizes;
  for (ulong i = block->rest; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    add_term(x, &sizes, sum);
  }
  if (TERM_IS_FLOAT && sizes.largest == 0) return;
  sum->lowest = place_of_size(sizes.smallest);
  sum->highest = place_of_size(sizes.largest);
}
