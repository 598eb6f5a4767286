#pragma once
// Private and local bins hold fixed-point sums. Each window of a bin takes the terms of 32 places, and the
// few terms outside all windows go straight to the store. So where the windows lie affects speed alone.

typedef struct {
  // The place of window 0's unit, and how many places the windows cover together.
  uint base;
  uint span;
  // The window that most terms should fall in.
  uint usual;
} Windows;

#define MAX_WINDOWS ((TERM_HIGHEST - TERM_LOWEST) / 32 + 1)
// A lone window may be narrower. The margin is room above the typical largest term of a small sample.
#ifndef WINDOW_PLACES
#define WINDOW_PLACES 32
#define WINDOW_MARGIN 7
#endif

// `places` is the sum of `samples` such largest places.
INLINE Windows place_windows(uint windows, uint places, uint samples) {
  const int typical = samples != 0 ? places / samples : UNIT_PLACE - TERM_DIGITS;
  // Windows are added around the main one, as far as the type has places.
  const int main_base = clamp(typical + WINDOW_MARGIN - WINDOW_PLACES, TERM_LOWEST,
                              max(TERM_HIGHEST + 1 - WINDOW_PLACES, TERM_LOWEST));
  const int below = min((int)windows / 2, (main_base - TERM_LOWEST) / 32);
  const int base = main_base - 32 * below;
  return (Windows){base, min(WINDOW_PLACES * (int)windows, TERM_HIGHEST + 1 - base), below};
}

// 0 for a term that says nothing about where the windows should lie.
INLINE uint sampled_place(term_t x) {
  return term_magnitude(x) != 0 && term_place(x) <= TERM_HIGHEST ? term_place(x) : 0;
}
