#pragma once
// Nonfinite flags as two counts in one word, so that they can be added like limbs.
INLINE long counts_of(uint flags) {
  return upsample((uint)((flags & MINUS_INFINITY) != 0), flags & PLUS_INFINITY);
}
INLINE uint flags_of(long counts) {
  return ((uint)counts != 0 ? PLUS_INFINITY : 0) | (counts >> 32 != 0 ? MINUS_INFINITY : 0);
}
