// The fast form of an exact sum of floats: leading parts that are added without error, and an interval that
// holds the rest. Where both ends of the interval round alike, that is the true result (Ziv's test). They
// differ only near a tie, or after terms of very different sizes have cancelled.
//
// The first part is an infinity or a NaN if and only if the terms make it so. An overflow on the way leaves a
// NaN in the rest, and so a doubt.
#include "accumulators/narrowing.cl"
#include "exact/sizes.cl"

#define LEADING (SUM_SIZE / REAL_SIZE - 2)
// Whether terms have the range of `real`.
#define MAY_OVERFLOW (REAL_SIZE == 8 ? TERM_SIZE == 8 : !TERM_IS_HALF)

typedef struct {
  real leading[LEADING];
  Interval rest;
} ${name}_t;

INLINE void ${name}_clear(${name}_t* sum) { *sum = (${name}_t){{0}, point(0)}; }
INLINE term_t ${name}_neutral(void) { return 0; }

INLINE void ${name}_add_from(${name}_t* sum, uint part, real x, bool may_overflow) {
  UNROLLED for (uint k = part; k < LEADING; ++k) {
    const real before = sum->leading[k];
    const real after = before + x;
    const bool overflows = may_overflow && k == 0 && (isinf(after) & (after != before) & (after != x));
    sum->leading[k] = overflows ? 0 : after;
    x = error_of(before, x, after);
  }
  sum->rest = interval_plus(sum->rest, x);
}

INLINE void ${name}_add_real(${name}_t* sum, real x) {
#if !KEEPS_SUBNORMALS
  // Sums of the other floats are multiples of the least normal one, so none is flushed.
  if (UNLIKELY(2 * as_uint(x) - 1 < 2 * as_uint(0x1p-103f))) {
    sum->rest = widened(sum->rest, 0x1p-102f);
    x = 0;
  }
#endif
  ${name}_add_from(sum, 0, x, MAY_OVERFLOW);
}

INLINE void ${name}_add(${name}_t* sum, term_t x, bool present, ulong position) {
  ${name}_add_real(sum, term_decode(x));
}

INLINE void ${name}_merge(${name}_t* sum, const ${name}_t* later) {
  sum->rest = interval_sum(sum->rest, later->rest);
  UNROLLED for (uint k = 0; k < LEADING; ++k) ${name}_add_from(sum, k, later->leading[k], MAY_OVERFLOW);
}

#if UNROUNDED
#include "exact/limbs.cl"

// See accumulators/unrounded.cl.
INLINE uint ${name}_nonfinite(const ${name}_t* sum) { return nonfinite_of(sum->leading[0]); }
INLINE bool ${name}_is_exact(const ${name}_t* sum) { return lower(sum->rest) == upper(sum->rest); }

INLINE long digit_of_real(real x, uint limb) {
  const int digits = REAL_SIZE == 8 ? 53 : 24;
  int exponent;
  const ulong magnitude = ldexp(frexp(fabs(x), &exponent), digits);
  // The zeros that end a subnormal's magnitude may lie below every limb.
  return digit_in(digits_of(x < 0, magnitude, UNIT_PLACE + 64 + exponent - digits), limb + 2);
}

INLINE long ${name}_digit(const ${name}_t* sum, uint limb) {
  long digit = digit_of_real(upper(sum->rest), limb);
  UNROLLED for (uint k = 0; k < LEADING; ++k) digit += digit_of_real(sum->leading[k], limb);
  return digit;
}
#else
INLINE void ${name}_add_result(${name}_t* sum, result_t y) { ${name}_add_real(sum, result_decode(y)); }

// Adds value * 2^(32 * limb - UNIT_PLACE), in pieces that a float holds.
INLINE void ${name}_add_limb(${name}_t* sum, uint limb, long value) {
  ROLLED for (int shift = 48; shift >= 0; shift -= 16) {
    const int piece = shift == 48 ? value >> 48 : (ushort)(value >> shift);
    const real x = ldexp((real)piece, (int)(32 * limb) + shift - UNIT_PLACE);
    if (isinf(x)) sum->rest = point(NAN);
    if (!KEEPS_SUBNORMALS && piece != 0 && x == 0) sum->rest = widened(sum->rest, 0x1p-102f);
    if (isfinite(x)) ${name}_add_real(sum, x);
  }
}

// Boldo and Melquiond's correctly rounded sum of three.
INLINE real last_sum_of_three(real a, real b, real c) {
  const real u = b + c;
  const real t = a + u;
  return last_sum(t, sum_to_odd(error_of(a, u, t), error_of(b, c, u)));
}

INLINE bool ${name}_result(const ${name}_t* sum, result_t* y) {
  const real first = sum->leading[0], second = sum->leading[LEADING - 1];
  const Interval rest = LEADING == 2 ? interval_plus(sum->rest, second) : sum->rest;
  const result_t alone = first == first ? narrowed(first) : RESULT_NAN;
  if (ON_CPU && lower(rest) == 0 && upper(rest) == 0) {
    *y = alone;
    return true;
  }
  const bool is_sure = round_alike(last_sum(first, lower(rest)), last_sum(first, upper(rest)), y) | !isfinite(first);
  *y = isfinite(first) ? *y : (RESULT_SIZE == REAL_SIZE ? alone : result_from_nonfinite(nonfinite_of(first)));
  if (LEADING == 1 || !UNLIKELY(!is_sure)) return is_sure;
  return round_alike(last_sum_of_three(first, second, lower(sum->rest)),
                     last_sum_of_three(first, second, upper(sum->rest)), y);
}

#if COUNTS_TERMS
// A mean has no use for an estimate of its sum.
#elif TERM_SIZE < 8 && RESULT_SIZE < 8 && REAL_SIZE == 8
// For a few narrow terms, the interval alone nearly always suffices. See fold/estimate.cl.
#define ${NAME}_HAS_ESTIMATE
typedef Interval Estimate;

INLINE void clear_estimate(Estimate* estimate) { *estimate = point(0); }
INLINE void add_to_estimate(Estimate* estimate, term_t x) { *estimate = interval_plus(*estimate, term_decode(x)); }

INLINE Estimate estimate_of(const ${name}_t* sum) {
  return isfinite(sum->leading[0]) ? interval_plus(sum->rest, sum->leading[0]) : point(sum->leading[0]);
}

INLINE bool result_of_estimate(const Estimate* estimate, result_t* y) {
#if RESULT_SIZE == 4
  const float high = upper(*estimate);
  *y = high == high ? as_uint(high) : RESULT_NAN;
  return !((float)lower(*estimate) < high);
#else
  const real high = upper(*estimate);
  *y = high == high ? narrowed(high) : RESULT_NAN;
  // The lower end of an exact zero may be -0.
  return narrowed(lower(*estimate) + 0) == *y || high != high;
#endif
}

// False if the estimate is not exact.
INLINE bool total_of_estimate(Estimate estimate, ${name}_t* sum) {
  *sum = (${name}_t){{upper(estimate)}, point(0)};
  return !(lower(estimate) < upper(estimate));
}
#elif TERM_SIZE == 8 && RESULT_SIZE == 8 && LEADING == 1
// For doubles it is the accumulator without its tests, so an overflow or a term that is not finite leaves a doubt.
#define ${NAME}_HAS_ESTIMATE
typedef struct {
  ${name}_t sum;
  // 0, or the infinity or NaN that came before these terms and stays their result.
  real nonfinite;
} Estimate;

INLINE void clear_estimate(Estimate* estimate) {
  ${name}_clear(&estimate->sum);
  estimate->nonfinite = 0;
}

INLINE void add_to_estimate(Estimate* estimate, term_t x) { ${name}_add_from(&estimate->sum, 0, term_decode(x), false); }

INLINE Estimate estimate_of(const ${name}_t* sum) {
  const real first = sum->leading[0];
  if (isfinite(first)) return (Estimate){{{first}, sum->rest}, 0};
  return (Estimate){{{0}, point(0)}, first == first ? first : as_real(RESULT_NAN)};
}

INLINE bool result_of_estimate(const Estimate* estimate, result_t* y) {
  const real first = estimate->sum.leading[0], high = first + upper(estimate->sum.rest);
  *y = bits_of_real(estimate->nonfinite == 0 ? high : estimate->nonfinite);
  return (first + lower(estimate->sum.rest) == high) | isnan(estimate->nonfinite);
}

INLINE bool total_of_estimate(Estimate estimate, ${name}_t* sum) {
  *sum = estimate.sum;
  return isfinite(sum->leading[0]) & (estimate.nonfinite == 0);
}
#endif
#endif

#if REAL_SIZE == 8
// Where each of many prefixes must be sure, or nothing may be lost, a term must not merely widen the rest.
#define IS_TIGHT (IS_SCAN || UNROUNDED)

INLINE double unit_at(int place) { return as_double((ulong)max(place + 1023 - UNIT_PLACE, 1) << 52); }

// Appends the plain sum of up to 2^bits narrow terms, with what it may have lost.
INLINE void ${name}_add_rounded(${name}_t* sum, double plain, Sizes sizes, int bits) {
  ${name}_add_real(sum, plain);
  if (TERM_IS_HALF) return;
  const int last = place_of_size(sizes.largest) + TERM_DIGITS + bits - 53;
  sum->rest = widened(sum->rest, last <= (int)place_of_size(sizes.smallest) ? 0 : unit_at(last + bits));
}

#if TERM_IS_HALF || (TERM_SIZE < 8 && !IS_TIGHT)
#define ${NAME}_ADDS_ITEMS

INLINE void ${name}_add_items(${name}_t* sum, const term_t* x, uint present, ulong position, uint step) {
  double plain[2] = {0, 0};
  Sizes sizes = no_sizes();
  UNROLLED for (uint k = 0; k < TERMS; ++k) {
    plain[k % 2] = k < 2 ? term_decode(x[k]) : plain[k % 2] + term_decode(x[k]);
    include_size(&sizes, x[k]);
  }
  ${name}_add_rounded(sum, plain[0] + plain[1], sizes, TERMS <= 4 ? 2 : (TERMS <= 16 ? 4 : 5));
}
#elif TERM_SIZE == 8
#define ${NAME}_ADDS_ITEMS

// Scaled down, the finite terms cannot overflow and pass for an infinity. That takes the test off each addition.
INLINE void ${name}_add_items(${name}_t* sum, const term_t* x, uint present, ulong position, uint step) {
  double scaled = sum->leading[0] * 0x1p-6;
  UNROLLED for (uint k = 0; k < TERMS; ++k) {
    ${name}_add_from(sum, 0, term_decode(x[k]), false);
    scaled += term_decode(x[k]) * 0x1p-6;
  }
  sum->leading[0] = isfinite(sum->leading[0]) ? sum->leading[0] : scaled;
}
#endif

#if ON_CPU
#include "accumulators/bounded_sum_on_cpu.cl"
#if defined(STRIP) && STRIP > 1 && TERM_IS_ARRAY && TERM_SIZE < 8 && !IS_TIGHT && FOLDED_RANK == 1
#include "accumulators/bounded_columns_on_cpu.cl"
#endif
#endif
#endif
