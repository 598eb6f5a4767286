#pragma once
// Rounds an exact sum that arrives limb by limb, lowest first, without keeping it.
#include "blocks/limbs.cl"

// Three neighbouring words of the sum in two's complement, and whether any bit is set below them.
typedef struct {
  uint high;
  uint middle;
  uint low;
  uint rest;
} Leading;

typedef struct {
  long carry;
  Leading latest;
  // As they were at the last word that was more than an extension of the sign.
  Leading leading;
  uint leading_limb;
} Rounder;

INLINE Rounder start_rounding(void) { return (Rounder){0, {0, 0, 0, 0}, {0, 0, 0, 0}, 0}; }

INLINE void feed(Rounder* rounder, uint limb, long value) {
  const long sum = rounder->carry + value;
  const Leading before = rounder->latest;
  rounder->carry = sum >> 32;
  rounder->latest = (Leading){(uint)sum, before.high, before.middle, before.rest | before.low};
  if ((int)sum != (int)before.high >> 31) {
    rounder->leading = rounder->latest;
    rounder->leading_limb = limb;
  }
}

// `end` is one past the last limb that was fed.
INLINE result_t rounded(Rounder rounder, uint end) {
  feed(&rounder, end, 0);
  feed(&rounder, end + 1, 0);
  const Leading leading = rounder.leading;
  const bool negative = (int)leading.high < 0;
  ulong upper = upsample(leading.high, leading.middle);
  uint lower = leading.low;
  if (upper == 0) return 0;
  if (negative) {
    lower = ~lower + (leading.rest == 0);
    upper = ~upper + (leading.rest == 0 && lower == 0);
  }
  // At most 32, because the high word is more than a sign.
  const uint zeros = clz(upper);
  const ulong moved = (ulong)lower << zeros;
  const bool inexact = ((uint)moved | leading.rest) != 0;
  return result_round(negative, upper << zeros | moved >> 32 | inexact, 32 * rounder.leading_limb + 31 - zeros);
}

INLINE Digits digits_of_result(result_t y) {
  return digits_of(result_negative(y), result_magnitude(y), result_place(y));
}
