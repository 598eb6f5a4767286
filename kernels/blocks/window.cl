#pragma once
// Private and local bins hold fixed-point sums. Each window of a bin takes the terms of 32 places, and the
// few terms outside all windows go straight to the store. So where the windows lie affects speed alone.

typedef struct {
  // The place of window 0's unit, and how many places the windows cover together.
  uint base;
  uint span;
} Windows;

#define MAX_WINDOWS ((TERM_HIGHEST - TERM_LOWEST) / 32 + 1)
// Room above the typical largest term of a small sample.
#define WINDOW_MARGIN 7

// `places` is the sum of `samples` such largest places.
INLINE Windows place_windows(uint windows, uint places, uint samples) {
  const int typical = samples != 0 ? places / samples : UNIT_PLACE - TERM_DIGITS;
  const int span = min(32 * windows, (uint)(TERM_HIGHEST + 1 - TERM_LOWEST));
  const int top = typical + WINDOW_MARGIN + 32 * ((windows - 1) / 2);
  return (Windows){clamp(top - span, TERM_LOWEST, TERM_HIGHEST + 1 - span), span};
}

// 0 for a term that says nothing about where the windows should lie.
INLINE uint sampled_place(term_t x) {
  return term_magnitude(x) != 0 && term_place(x) <= TERM_HIGHEST ? term_place(x) : 0;
}
