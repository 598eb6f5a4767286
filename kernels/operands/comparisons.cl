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

// By way of a float that is rounded to odd.
#ifdef cl_khr_fp64
CLTALLY_INLINE float cltally_as_bfloat16(double value) {
#else
CLTALLY_INLINE float cltally_as_bfloat16(float value) {
#endif
  const float near = value;
  const uint bits = near == value ? as_uint(near) : (as_uint(near) - (fabs(near) > fabs(value))) | 1;
  return isnan(near) ? near : as_float((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
}
