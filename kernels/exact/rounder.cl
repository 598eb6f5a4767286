#pragma once
// Rounds an exact sum that arrives limb by limb, lowest first, without keeping it.
#include "exact/limbs.cl"

// All but the first hold significant bits. A quotient loses as many as its divisor has.
#if MEAN
#define LEADING_WORDS 5
#else
#define LEADING_WORDS 3
#endif

// Neighbouring words of the sum in two's complement, highest first, and whether any bit is set below them.
typedef struct {
  uint words[LEADING_WORDS];
  uint rest;
} Leading;

typedef struct {
  long carry;
  Leading latest;
  // As they were at the last word that was more than an extension of the sign.
  Leading leading;
  uint leading_limb;
} Rounder;

INLINE Rounder start_rounding(void) { return (Rounder){0}; }

INLINE void feed(Rounder* rounder, uint limb, long value) {
  const long sum = rounder->carry + value;
  Leading* latest = &rounder->latest;
  rounder->carry = sum >> 32;
  latest->rest |= latest->words[LEADING_WORDS - 1];
  UNROLLED for (uint w = LEADING_WORDS - 1; w > 0; --w) latest->words[w] = latest->words[w - 1];
  latest->words[0] = (uint)sum;
  if ((int)sum != (int)latest->words[1] >> 31) {
    rounder->leading = *latest;
    rounder->leading_limb = limb;
  }
}

// Ends the sum, `end` being one past the last limb that was fed, and makes `leading` its magnitude.
// Returns whether it is negative.
INLINE bool take_sign(Rounder* rounder, uint end) {
  feed(rounder, end, 0);
  feed(rounder, end + 1, 0);
  Leading* leading = &rounder->leading;
  const bool negative = (int)leading->words[0] < 0;
  bool carry = leading->rest == 0;
  UNROLLED for (int w = LEADING_WORDS - 1; w >= 0; --w) {
    const uint negated = ~leading->words[w] + carry;
    carry &= negated == 0;
    if (negative) leading->words[w] = negated;
  }
  return negative;
}

INLINE result_t rounded(Rounder rounder, uint end) {
  const bool negative = take_sign(&rounder, end);
  const ulong upper = upsample(rounder.leading.words[0], rounder.leading.words[1]);
  if (upper == 0) return 0;
  // At most 32, because the first word was more than a sign.
  const uint zeros = clz(upper);
  const ulong moved = (ulong)rounder.leading.words[2] << zeros;
  const bool inexact = ((uint)moved | rounder.leading.rest) != 0;
  return result_round(negative, upper << zeros | moved >> 32 | inexact,
                      32 * rounder.leading_limb + 31 - zeros);
}

#if MEAN
// The sum over a divisor below 2^48, rounded once: long division, 16 bits at a time.
INLINE result_t rounded_quotient(Rounder rounder, uint end, ulong divisor) {
  const bool negative = take_sign(&rounder, end);
  ulong quotient = 0;
  ulong remainder = 0;
  int place = 32 * rounder.leading_limb + 32;
  bool inexact = rounder.leading.rest != 0;
  UNROLLED for (uint piece = 0; piece < 2 * LEADING_WORDS; ++piece) {
    remainder = remainder << 16 | (ushort)(rounder.leading.words[piece / 2] >> (piece % 2 == 0 ? 16 : 0));
    const ulong digit = remainder / divisor;
    remainder -= digit * divisor;
    const uint room = min((uint)clz(quotient), 16u);
    quotient = quotient << room | digit >> (16 - room);
    inexact |= (ushort)(digit << room) != 0;
    place -= room;
  }
  return quotient == 0 ? 0 : result_round(negative, quotient | inexact | (remainder != 0), place + 63);
}
#endif

INLINE Digits digits_of_result(result_t y) {
  return digits_of(result_negative(y), result_magnitude(y), result_place(y));
}
