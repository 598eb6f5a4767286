#pragma once
// See MomentPlanes in src/ops/bins/moment_bins.hpp.
typedef struct {
  global long* sums;
  global long* squares;
  uint first;
  uint end;
  ulong cells;
} Planes;

#define PLANE_PARAMETERS global long* sums, global long* squares, ulong4 extent
#define PLANES {sums, squares, extent.x, extent.y, extent.z}

// A limb of the sum of a cell's terms (power 1), or of their squares (power 2).
INLINE global long* word_of(const Planes* planes, uint power, uint limb, ulong cell) {
  return (power == 1 ? planes->sums : planes->squares) + (1 + limb - power * planes->first) * planes->cells + cell;
}

INLINE uint last_limb(const Planes* planes, uint power) { return power * (planes->end - 1); }
