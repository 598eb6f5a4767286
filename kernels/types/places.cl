#pragma once
// Exact sums number their bits alike for every type: bit `place` is worth 2^(place - UNIT_PLACE).
// That is the first multiple of 32 to keep a double's places positive.
#define UNIT_PLACE 1088

// What a sum has met besides finite numbers. A NaN counts as both.
#define PLUS_INFINITY 1u
#define MINUS_INFINITY 2u
