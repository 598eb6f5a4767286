#pragma once
// The range of places among some terms.

// Places are read off the terms' top words, where doubling drops the sign and zero wraps to the top.
typedef struct {
  uint smallest;
  uint largest;
} Sizes;

INLINE Sizes no_sizes(void) { return (Sizes){UINT_MAX, 0}; }

INLINE void include_size(Sizes* sizes, term_t x) {
#if TERM_IS_FLOAT
  const uint top =
      TERM_SIZE == 8 ? (uint)((ulong)x >> 32) | min((uint)x, 1u) : (uint)x << (32 - 8 * TERM_SIZE) % 32;
  sizes->largest = max(sizes->largest, 2 * top);
  sizes->smallest = min(sizes->smallest, 2 * top - 1);
#endif
}

INLINE uint place_of_size(uint size) {
#if TERM_IS_FLOAT
  return max(size >> (32 - 8 * TERM_SIZE + TERM_DIGITS), 1u) - 1 + TERM_LOWEST;
#else
  return UNIT_PLACE;
#endif
}
