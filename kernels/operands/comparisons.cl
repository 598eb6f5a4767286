#pragma once
// What src/core/reading.cpp puts into users' expressions.

// Below, at or above 0 as a is below, at or above b.
CLTALLY_INLINE int cltally_compare(long a, ulong b) { return a < 0 || (ulong)a < b ? -1 : (ulong)a > b; }

#ifdef cl_khr_fp64
CLTALLY_INLINE float cltally_as_half(double value) {
#else
CLTALLY_INLINE float cltally_as_half(float value) {
#endif
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return vload_half(0, (const half*)&bits);
}
