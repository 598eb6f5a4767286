#pragma once
// Ball arithmetic on pairs of doubles. The true value lies within `error` of high + low. Errors are those that
// were really made, so a result that took no rounding has none. They may fall short by a rounding of their own.
#include "accumulators/narrowing.cl"

typedef struct {
  double high;
  double low;
  double error;
} Ball;

INLINE Ball ball_of_sum(double a, double b, double error) { return (Ball){a + b, error_of(a, b, a + b), error}; }
// Exact, short of underflow.
INLINE Ball ball_of_product(double a, double b) { return (Ball){a * b, fma(a, b, -(a * b)), 0}; }

// The high parts never take in the low ones, so they alone tell of an infinity or a NaN.
INLINE Ball ball_sum(Ball a, Ball b) {
  const Ball highs = ball_of_sum(a.high, b.high, 0), lows = ball_of_sum(a.low, b.low, 0);
  const Ball low = ball_of_sum(highs.low, lows.high, 0);
  return (Ball){highs.high, low.high, a.error + b.error + (fabs(lows.low) + fabs(low.low))};
}

// With `low` under the last place of `high`.
INLINE Ball normalised(Ball a) { return ball_of_sum(a.high, a.low, a.error); }

// The divisor is a positive integer below 2^50, which keeps the remainders exact. One reciprocal and
// Markstein's correction take the place of three divisions.
INLINE Ball ball_quotient(Ball a, double divisor) {
  const double inverse = 1 / divisor, high = a.high * inverse;
  const Ball rest = ball_of_sum(fma(-high, divisor, a.high), a.low, 0);
  const double low = fma(fma(-(rest.high * inverse), divisor, rest.high), inverse, rest.high * inverse);
  const double lost = a.error + fabs(rest.low) + fabs(fma(-low, divisor, rest.high));
  return (Ball){high, low, lost == 0 ? 0 : lost * inverse + 0x1p-1000};
}

// One step of Newton's method. `a` is normalised.
INLINE Ball ball_root(Ball a) {
  if (a.high == 0 && a.error == 0) return a;
  const double high = sqrt(a.high), reciprocal = 1 / high;
  const double low = (fma(-high, high, a.high) + a.low) * 0.5 * reciprocal;
  // Far below 1, the remainder could underflow.
  return (Ball){high, low, a.high > 0x1p-800 ? a.error * reciprocal + fabs(low) * 0x1p-49 : INFINITY};
}

#if !UNROUNDED
// False if its ends round differently.
INLINE bool result_of_ball(Ball a, result_t* y) {
  const double margin = a.error == 0 ? 0 : 2 * a.error + fabs(a.low) * 0x1p-51;
  return round_alike(last_sum(a.high, a.low - margin), last_sum(a.high, a.low + margin), y);
}
#endif
