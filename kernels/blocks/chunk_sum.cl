#pragma once
#include "blocks/limbs.cl"

// What the first pass of an exact scan learns about a chunk.
typedef struct {
  long limbs[LIMBS];
  uint nonfinite;
  // No term has a bit below `lowest` or a place above `highest`. If all are zero, `lowest` is the greater.
  uint lowest;
  uint highest;
  uint padding;
} ChunkSum;
