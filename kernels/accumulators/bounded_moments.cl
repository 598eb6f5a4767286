// The fast form of a variance: the count, and the sums of the terms and of their squares as balls.
#include "accumulators/balls.cl"
#include "exact/sizes.cl"
#if ON_CPU
#include "cpu/eight_floats.cl"
#endif

// A ball cannot hold the squares of such terms exactly, so a variance of 0 must be told by their bits.
#define COMPARES_BITS (TERM_SIZE == 8)

typedef struct {
  ulong count;
  Ball sum;
  Ball squares;
#if COMPARES_BITS
  // The bits that are set in some term, and those that are clear in some.
  ulong ones;
  ulong zeros;
#endif
} total_t;

INLINE void total_clear(total_t* total) { *total = (total_t){0}; }
INLINE term_t total_neutral(void) { return 0; }

INLINE void total_merge(total_t* total, const total_t* later) {
  total->count += later->count;
  total->sum = ball_sum(total->sum, later->sum);
  total->squares = ball_sum(total->squares, later->squares);
#if COMPARES_BITS
  total->ones |= later->ones;
  total->zeros |= later->zeros;
#endif
}

// Terms are added in batches of up to 2^bits. A first look at their bits finds what they have in common.
typedef struct {
  uint count;
  Sizes sizes;
  ulong ones;
  ulong zeros;
} Survey;

INLINE Survey no_survey(void) { return (Survey){0, no_sizes(), 0, 0}; }

INLINE void include_term(Survey* survey, term_t x, bool present) {
  survey->count += present;
  include_size(&survey->sizes, x);
  if (!TERM_IS_FLOAT && TERM_SIZE == 8) survey->sizes.largest |= (uint)((ulong)term_magnitude(x) >> 32);
  survey->ones |= x;
  survey->zeros |= present ? ~x : 0;
}

// Every term is below 2^top, and a multiple of 2^bottom. Squares of smaller ones could underflow.
INLINE int top_of(Survey survey) {
  if (!TERM_IS_FLOAT) return TERM_SIZE < 8 ? TERM_DIGITS : 64 - clz(survey.sizes.largest);
  return max((int)place_of_size(survey.sizes.largest) + TERM_DIGITS - UNIT_PLACE, -400);
}

INLINE int bottom_of(Survey survey) { return (int)place_of_size(survey.sizes.smallest) - UNIT_PLACE; }

// Beyond this a sum could overflow, or an integer be rounded on its way to a double.
#define HIGHEST_TOP (TERM_IS_FLOAT ? 450 : 53)

INLINE double power_of_two(int exponent) { return as_double((ulong)(exponent + 1023) << 52); }

// A sum that starts from an offset larger than all its terms together loses only their lowest bits, and those
// are cheap to recover (Rump, Ogita and Oishi's extraction). Short terms do without.
#define SPLITS_SUM (TERM_SIZE == 8 || (TERM_IS_FLOAT && RESULT_SIZE == 8))
#define SPLITS_SQUARES (TERM_IS_FLOAT || TERM_SIZE > 2)

INLINE double sum_offset(int top, int bits) { return SPLITS_SUM ? 3 * power_of_two(top + bits) : 0; }
INLINE double squares_offset(int top, int bits) { return SPLITS_SQUARES ? power_of_two(2 * top + bits) : 0; }

// Of doubles, or of vectors of them: the sum and what it lost, and the same for the squares.
#define ADD_TO_BATCH(Real, batch, term)                                           \
  do {                                                                            \
    const Real value = (term), sum = batch[0], squares = batch[2];                \
    batch[0] += value;                                                            \
    if (SPLITS_SUM) batch[1] += value - (batch[0] - sum);                         \
    batch[2] = fma(value, value, squares);                                        \
    if (SPLITS_SQUARES) batch[3] += fma(value, value, squares - batch[2]);    \
  } while (0)

// `batch` is without its offsets.
INLINE void add_batch(total_t* total, const double* batch, Survey survey, int bits) {
  const int top = top_of(survey), span = top - bottom_of(survey) + bits;
  // Whether each is exact follows from the places that its last double must cover.
  const int sum_excess = SPLITS_SUM ? bits - 52 : 0;
  total_t later = {survey.count, {batch[0], batch[1], 0}};
  if (span + sum_excess > 53) later.sum.error = power_of_two(top + 2 * bits + sum_excess - 53);
  later.squares = (Ball){batch[2], batch[3], span > 53 ? power_of_two(2 * top + 3 * bits - 105) : 0};
#if COMPARES_BITS
  later.ones = survey.ones;
  later.zeros = survey.zeros;
#endif
  total_merge(total, &later);
}

INLINE bool is_huge(Survey survey) { return TERM_SIZE == 8 && UNLIKELY(top_of(survey) > HIGHEST_TOP); }

// Such a batch leaves a doubt, unless an infinity or a NaN settles the result.
INLINE void note_huge(total_t* total, uint nonfinite, Survey survey) {
  total->count += survey.count;
  total->sum.error = INFINITY;
  total->sum.high += ((nonfinite & PLUS_INFINITY) != 0 ? INFINITY : 0) - ((nonfinite & MINUS_INFINITY) != 0 ? INFINITY : 0);
#if COMPARES_BITS
  total->ones |= survey.ones;
  total->zeros |= survey.zeros;
#endif
}

INLINE void add_terms(total_t* total, const term_t* x, uint present, uint count, int bits) {
  Survey survey = no_survey();
  UNROLLED for (uint k = 0; k < count; ++k) include_term(&survey, x[k], has_bit(present, k));
  survey.count = popcount(present & ~0u >> (32 - count));
  if (is_huge(survey)) {
    uint nonfinite = 0;
    UNROLLED for (uint k = 0; k < count; ++k) nonfinite |= term_nonfinite(x[k]);
    note_huge(total, nonfinite, survey);
    return;
  }
  const double offsets[2] = {sum_offset(top_of(survey), bits), squares_offset(top_of(survey), bits)};
  double batch[4] = {offsets[0], 0, offsets[1], 0};
  UNROLLED for (uint k = 0; k < count; ++k) ADD_TO_BATCH(double, batch, term_decode(x[k]));
  batch[0] -= offsets[0];
  batch[2] -= offsets[1];
  add_batch(total, batch, survey, bits);
}

INLINE void total_add(total_t* total, term_t x, bool present, ulong position) { add_terms(total, &x, present, 1, 0); }

#define TOTAL_ADDS_ITEMS

INLINE void total_add_items(total_t* total, const term_t* x, uint present, ulong position, uint step) {
  add_terms(total, x, present, TERMS, TERMS <= 4 ? 2 : (TERMS <= 16 ? 4 : 5));
}

#if ON_CPU
#define TOTAL_ADDS_RUNS
#define RUN_BITS 8

INLINE void total_add_run(const Operands* op, total_t* total, ulong i, ulong end, ulong position) {
  if (end - i <= 4) {
    term_t x[4] = {0};
    uint present = 0;
    UNROLLED for (uint k = 0; k < 4; ++k) present |= (uint)(i + k < end && term_load(op, i + k, x + k)) << k;
    add_terms(total, x, present, 4, 2);
    return;
  }
  while (i < end) {
    const ulong count = min(end - i, 1ul << RUN_BITS);
    term_t x[(1 << RUN_BITS) + 8];
    Survey survey = no_survey();
    if (count == 1 << RUN_BITS) prefetch_block(op, i, 1 << RUN_BITS);
    VECTORISED for (ulong k = 0; k < count; ++k) {
      term_t term;
      const bool present = term_load(op, i + k, &term);
      include_term(&survey, x[k] = term, present);
    }
    i += count;
    if (is_huge(survey)) {
      uint nonfinite = 0;
      for (ulong k = 0; k < count; ++k) nonfinite |= term_nonfinite(x[k]);
      note_huge(total, nonfinite, survey);
      continue;
    }
    UNROLLED for (uint k = 0; k < 8; ++k) x[count + k] = 0;
    const double offsets[2] = {sum_offset(top_of(survey), RUN_BITS), squares_offset(top_of(survey), RUN_BITS)};
    double8 lanes[4] = {(double8)offsets[0], (double8)0, (double8)offsets[1], (double8)0};
#if TERM_IS_FLOAT
    for (ulong k = 0; k < count; k += 8) ADD_TO_BATCH(double8, lanes, eight_doubles(vload8(0, x + k)));
#else
    for (ulong k = 0; k < count; k += 8) ADD_TO_BATCH(double8, lanes, convert_double8(vload8(0, x + k)));
#endif
    const double batch[4] = {sum_of_lanes(lanes[0] - offsets[0]), sum_of_lanes(lanes[1]),
                             sum_of_lanes(lanes[2] - offsets[1]), sum_of_lanes(lanes[3])};
    add_batch(total, batch, survey, RUN_BITS);
  }
}
#endif

// See accumulators/moment_results.cl.
INLINE ulong count_of(const total_t* total) { return total->count; }
INLINE uint nonfinite_among(const total_t* total) { return nonfinite_of(total->sum.high); }

#if UNROUNDED
#include "exact/limbs.cl"

INLINE bool is_exact(const total_t* total) { return total->sum.error + total->squares.error == 0; }

INLINE long digit_of_double(double x, uint power, uint limb) {
  const ulong size = as_ulong(fabs(x)), step = max(size >> 52, 1ul) - 1;
  return digit_in(digits_of(x < 0, size - (step << 52), power * UNIT_PLACE - 1074 + step), limb);
}

INLINE long digit_of_power(const total_t* total, uint power, uint limb) {
  const Ball ball = normalised(power == 1 ? total->sum : total->squares);
  return digit_of_double(ball.high, power, limb) + digit_of_double(ball.low, power, limb);
}
#else
// The count times the sum of squares, less the square of the sum. The parts that cancel come first.
INLINE Ball spread_of(const total_t* total) {
#if COMPARES_BITS
  if ((total->ones & total->zeros) == 0) return (Ball){0, 0, 0};
#endif
  const Ball sum = normalised(total->sum), squares = normalised(total->squares);
  const double n = total->count;
  Ball spread = normalised(ball_sum(ball_of_product(n, squares.high), ball_of_product(-sum.high, sum.high)));
  spread = ball_sum(spread, ball_sum(ball_of_product(n, squares.low), ball_of_product(-2 * sum.high, sum.low)));
  spread = normalised(ball_sum(spread, ball_of_product(-sum.low, sum.low)));
  spread.error += n * squares.error + (2 * fabs(sum.high) + sum.error) * sum.error;
  return spread;
}

INLINE bool find_statistic(const total_t* total, uint statistic, result_t* y) {
  const ulong n = total->count;
  if (statistic == MEAN_STATISTIC) return result_of_ball(ball_quotient(normalised(total->sum), n), y);
  const bool is_short = n < 1 << 25;
  Ball value = ball_quotient(spread_of(total), is_short ? n * (n - DDOF) : n);
  if (!is_short) value = ball_quotient(value, n - DDOF);
  return result_of_ball(statistic == DEVIATION_STATISTIC ? ball_root(normalised(value)) : value, y);
}
#endif

#include "accumulators/moment_results.cl"
