#pragma once
// Eight float terms as one vector of their bits, for loops that a compiler would not vectorise well.
#include "blocks/sizes.cl"

#ifdef cl_khr_fp64
INLINE double sum_of_lanes(double8 lanes) {
  const double4 four = lanes.lo + lanes.hi;
  return four.x + four.z + (four.y + four.w);
}
#endif

#if TERM_IS_FLOAT && defined(cl_khr_fp64)

#if TERM_SIZE == 8
typedef ulong8 Terms8;
INLINE double8 eight_doubles(Terms8 x) { return as_double8(x); }
INLINE uint8 top_words(Terms8 x) { return as_uint16(x).odd | min(as_uint16(x).even, (uint8)1); }
#elif TERM_SIZE == 4
typedef uint8 Terms8;
INLINE double8 eight_doubles(Terms8 x) { return convert_double8(as_float8(x)); }
INLINE uint8 top_words(Terms8 x) { return x; }
#else
typedef ushort8 Terms8;
INLINE uint8 top_words(Terms8 x) { return convert_uint8(x) << 16; }
INLINE double8 eight_doubles(Terms8 x) {
  return convert_double8(TERM_IS_BFLOAT16 ? as_float8(top_words(x)) : vload_half8(0, (const half*)&x));
}
#endif

// Sizes, lane by lane.
typedef struct {
  uint8 smallest;
  uint8 largest;
} Sizes8;

INLINE Sizes8 no_sizes8(void) { return (Sizes8){(uint8)UINT_MAX, (uint8)0}; }

INLINE void include_sizes(Sizes8* sizes, Terms8 x) {
  const uint8 doubled = 2 * top_words(x);
  sizes->largest = max(sizes->largest, doubled);
  sizes->smallest = min(sizes->smallest, doubled - 1);
}

INLINE Sizes all_sizes(Sizes8 sizes) {
  const uint4 smallest = min(sizes.smallest.lo, sizes.smallest.hi);
  const uint4 largest = max(sizes.largest.lo, sizes.largest.hi);
  return (Sizes){min(min(smallest.x, smallest.y), min(smallest.z, smallest.w)),
                 max(max(largest.x, largest.y), max(largest.z, largest.w))};
}
#endif
