#pragma once
// Additions that keep track of what they round away, in the float type `real` of REAL_SIZE bytes.
#if REAL_SIZE == 8
typedef double real;
#define as_real as_double
#define bits_of_real as_ulong
#define REAL_EPSILON 0x1p-52
#define ADD_ROUNDING(mode, a, b) __asm__("add." mode ".f64 %0, %0, %1;" : "+d"(a) : "d"(b))
#else
typedef float real;
#define as_real as_float
#define bits_of_real as_uint
#define REAL_EPSILON 0x1p-23f
#define ADD_ROUNDING(mode, a, b) __asm__("add." mode ".f32 %0, %0, %1;" : "+f"(a) : "f"(b))
#endif

// a + b - sum, exactly, where `sum` is a + b rounded to nearest (Knuth's two-sum).
INLINE real error_of(real a, real b, real sum) {
  const real from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

// The true value lies from lower() to upper(). They are equal for as long as nothing was rounded.
#if NVIDIA
typedef struct {
  real low;
  real high;
} Interval;

INLINE Interval point(real x) { return (Interval){x, x}; }
INLINE real lower(Interval a) { return a.low; }
INLINE real upper(Interval a) { return a.high; }

INLINE Interval interval_sum(Interval a, Interval b) {
  ADD_ROUNDING("rm", a.low, b.low);
  ADD_ROUNDING("rp", a.high, b.high);
  return a;
}

INLINE Interval interval_plus(Interval a, real x) { return interval_sum(a, point(x)); }
INLINE Interval widened(Interval a, real error) { return interval_sum(a, (Interval){-error, error}); }
#else
// OpenCL C cannot round an addition up or down.
typedef struct {
  real middle;
  real error;
} Interval;

INLINE Interval point(real x) { return (Interval){x, 0}; }

// It also covers the rounding of `error` itself, of its own use, and any subnormals that are flushed in that.
INLINE real margin_of(Interval a) {
  return a.error > 0 ? 2 * a.error + fabs(a.middle) * REAL_EPSILON + (KEEPS_SUBNORMALS ? 0 : 0x1p-120f) : 0;
}

INLINE real lower(Interval a) { return a.middle - margin_of(a); }
INLINE real upper(Interval a) { return a.middle + margin_of(a); }

// A long sum of floats would otherwise stop growing.
INLINE Interval widened(Interval a, real error) {
  return (Interval){a.middle, (a.error + error) * (REAL_SIZE == 8 ? 1 : 1 + REAL_EPSILON)};
}

INLINE Interval interval_plus(Interval a, real x) {
  const real sum = a.middle + x;
  return widened((Interval){sum, a.error}, fabs(error_of(a.middle, x, sum)));
}

INLINE Interval interval_sum(Interval a, Interval b) { return widened(interval_plus(a, b.middle), b.error); }
#endif

// a + b with its last bit set if it is inexact, which can then be rounded again correctly (Boldo and
// Melquiond's rounding to odd).
INLINE real sum_to_odd(real a, real b) {
#if NVIDIA
  const Interval sum = interval_plus(point(a), b);
  return (bits_of_real(sum.low) & 1) != 0 ? sum.low : sum.high;
#else
  const real sum = a + b;
  const real error = error_of(a, b, sum);
  return error < 0 || error > 0 ? as_real((bits_of_real(sum) - ((error < 0) != (sum < 0))) | 1) : sum;
#endif
}
