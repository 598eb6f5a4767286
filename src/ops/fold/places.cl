#pragma once
// From a number to the place that it has along some axes, the innermost of which comes first.
typedef struct {
  ulong length;
  long step;
  long out_step;
} Axis;

// In the input and in the output.
typedef struct {
  ulong in;
  ulong out;
} Place;

INLINE Place locate(Place place, const Axis* axes, uint rank, ulong i) {
  UNROLLED for (uint d = 0; d < rank; ++d) {
    const ulong outer = d + 1 < rank && i >= axes[d].length ? i / axes[d].length : 0;
    place.in += (i - outer * axes[d].length) * axes[d].step;
    place.out += (i - outer * axes[d].length) * axes[d].out_step;
    i = outer;
  }
  return place;
}
