#pragma once
// From a `real` to a result, with one rounding.
#include "platform/intervals.cl"

INLINE uint nonfinite_of(real x) {
  return isfinite(x) ? 0 : (x < 0 ? 0 : PLUS_INFINITY) | (x > 0 ? 0 : MINUS_INFINITY);
}

#if !UNROUNDED
// `y` is exact or rounded to odd, unless it has the result's type.
INLINE result_t narrowed(real y) {
#if RESULT_SIZE == REAL_SIZE
  return bits_of_real(y);
#elif RESULT_SIZE == 4 || REAL_SIZE == 4
  return result_encode((float)y);
#else
  const float near = y;
  return result_encode(near == y ? near : as_float((as_uint(near) - (fabs((real)near) > fabs(y))) | 1));
#endif
}

INLINE real last_sum(real a, real b) { return RESULT_SIZE == REAL_SIZE ? a + b : sum_to_odd(a, b); }

INLINE bool round_alike(real low, real high, result_t* y) {
  *y = narrowed(high);
  return narrowed(low) == *y && high == high;
}
#endif
