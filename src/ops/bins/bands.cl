#pragma once
// Private and local bins hold fixed-point sums. A bin has a sum for each band of 32 exponents, and the
// few terms outside all bands go straight to the global bins. So where the bands lie affects speed alone.

typedef struct {
  // The place of band 0's unit, and how many places the bands cover together.
  uint base;
  uint span;
  // The band that most terms should fall in.
  uint usual;
} Bands;

#define MAX_BANDS ((TERM_HIGHEST - TERM_LOWEST) / 32 + 1)
// A lone band may be narrower. The margin is room above the typical largest term of a small sample.
#ifndef BAND_PLACES
#define BAND_PLACES 32
#define BAND_MARGIN 7
#endif

// `places` is the sum of `samples` such largest places.
INLINE Bands place_bands(uint bands, uint places, uint samples) {
  const int typical = samples != 0 ? places / samples : UNIT_PLACE - TERM_DIGITS;
  // Bands are added around the main one, most of them below, as far as the type has places.
  const int main_base = clamp(typical + BAND_MARGIN - BAND_PLACES, TERM_LOWEST,
                              max(TERM_HIGHEST + 1 - BAND_PLACES, TERM_LOWEST));
  const int below = min(max((int)bands / 2, (int)bands - 2), (main_base - TERM_LOWEST) / 32);
  const int base = main_base - 32 * below;
  return (Bands){base, min(BAND_PLACES * (int)bands, TERM_HIGHEST + 1 - base), below};
}

// 0 for a term that says nothing about where the bands should lie.
INLINE uint sampled_place(term_t x) {
  return term_magnitude(x) != 0 && term_place(x) <= TERM_HIGHEST ? term_place(x) : 0;
}
