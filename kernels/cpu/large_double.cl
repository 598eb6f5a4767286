#pragma once
#ifdef cl_khr_fp64
// Adding this rounds a double to a multiple of the unit at `place`. If that is within 2^51 units, the bits
// of the sum are those of this plus the multiple: a conversion that vectorises better than shifts do.
INLINE double large_double(uint place) {
  return as_double((ulong)(place + 52 + 1023 - UNIT_PLACE) << 52 | 1ul << 51);
}
#endif
