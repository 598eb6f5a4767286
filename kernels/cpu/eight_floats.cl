#pragma once
// Eight float terms as one vector of their bits, for loops that a compiler would not vectorise well.
#include "exact/sizes.cl"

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

// Sizes, lane by lane. For doubles only the odd lanes count, which spares a shuffle for each term.
#if TERM_SIZE == 8
typedef uint16 SizeLanes;
INLINE SizeLanes doubled_less(Terms8 x, uint less) { return as_uint16(2 * x - less); }
INLINE uint8 top_lanes(SizeLanes lanes) { return lanes.odd; }
#else
typedef uint8 SizeLanes;
INLINE SizeLanes doubled_less(Terms8 x, uint less) { return 2 * top_words(x) - less; }
INLINE uint8 top_lanes(SizeLanes lanes) { return lanes; }
#endif

typedef struct {
  SizeLanes smallest;
  SizeLanes largest;
} Sizes8;

INLINE Sizes8 no_sizes8(void) { return (Sizes8){(SizeLanes)UINT_MAX, (SizeLanes)0}; }

INLINE void include_sizes(Sizes8* sizes, Terms8 x) {
  sizes->largest = max(sizes->largest, doubled_less(x, 0));
  sizes->smallest = min(sizes->smallest, doubled_less(x, 1));
}

INLINE Sizes all_sizes(Sizes8 sizes) {
  const uint4 smallest = min(top_lanes(sizes.smallest).lo, top_lanes(sizes.smallest).hi);
  const uint4 largest = max(top_lanes(sizes.largest).lo, top_lanes(sizes.largest).hi);
  return (Sizes){min(min(smallest.x, smallest.y), min(smallest.z, smallest.w)),
                 max(max(largest.x, largest.y), max(largest.z, largest.w))};
}
#endif
