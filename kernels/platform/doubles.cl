#pragma once
// Additions of doubles that say what they lost.

// a + b - sum, exactly, where `sum` is a + b rounded to nearest (Knuth's two-sum).
INLINE double error_of(double a, double b, double sum) {
  const double from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

// They are equal as long as nothing was rounded. On NVIDIA's GPUs the true sum lies between them.
typedef struct {
  double low;
  double high;
} Bounds;

#if NVIDIA
INLINE Bounds add_bounds(Bounds a, Bounds b) {
  __asm__("add.rm.f64 %0, %0, %1;" : "+d"(a.low) : "d"(b.low));
  __asm__("add.rp.f64 %0, %0, %1;" : "+d"(a.high) : "d"(b.high));
  return a;
}
#endif

INLINE Bounds bounded_sum(Bounds a, double b) {
#if NVIDIA
  return add_bounds(a, (Bounds){b, b});
#else
  const double sum = a.high + b;
  return (Bounds){a.low == a.high && sum - a.high == b && sum - b == a.high ? sum : NAN, sum};
#endif
}

// The sum if it is exact, and otherwise a NaN.
INLINE double if_exact(Bounds sum) {
  const uint2 words = as_uint2(sum.high);
  return as_double((uint2)(words.x, sum.low == sum.high ? words.y : UINT_MAX));
}

// a + b with its last bit set if it is inexact, which a narrower type can then round correctly
// (Boldo and Melquiond's rounding to odd).
INLINE double sum_to_odd(double a, double b) {
#if NVIDIA
  const Bounds sum = bounded_sum((Bounds){a, a}, b);
  return (as_uint2(sum.low).x & 1) != 0 ? sum.low : sum.high;
#else
  const double sum = a + b;
  const double error = error_of(a, b, sum);
  if (!(error < 0 || error > 0)) return sum;
  return as_double((as_ulong(sum) - ((error < 0) != (sum < 0))) | 1);
#endif
}
