#pragma once
// The leading bits of an exact number: enough to divide it by two counts, take its square root and round once.
#define LEADING_WORDS 8

typedef struct {
  // Of the magnitude, the lowest first.
  uint words[LEADING_WORDS];
  // That of their lowest bit, and whether any bit is set below it.
  int place;
  bool has_more;
  bool negative;
} Leading;

// By a divisor below 2^48.
INLINE void divide(Leading* number, ulong divisor) {
  const uint step = divisor >> 32 == 0 ? 32 : 16;
  ulong remainder = 0;
  ROLLED for (int w = LEADING_WORDS - 1; w >= 0; --w) {
    ulong quotient = 0;
    ROLLED for (uint taken = 0; taken < 32; taken += step) {
      remainder = remainder << step | number->words[w] << taken >> (32 - step);
      const ulong digit = remainder / divisor;
      remainder -= digit * divisor;
      quotient = quotient << step | digit;
    }
    number->words[w] = quotient;
  }
  number->has_more |= remainder != 0;
}

// The 64 bits below bit `end`.
INLINE ulong bits_below(const Leading* number, int end) {
  ulong bits = 0;
  ROLLED for (int w = 0; w < LEADING_WORDS; ++w) {
    const int shift = 32 * w - (end - 64);
    if (shift > -32 && shift < 64) bits |= shift >= 0 ? (ulong)number->words[w] << shift : number->words[w] >> -shift;
  }
  return bits;
}

// The number or its square root, rounded to nearest. An integer result is rounded towards zero.
INLINE result_t result_of_leading(const Leading* number, bool takes_root) {
  int end = 0, lowest = INT_MAX;
  ROLLED for (int w = 0; w < LEADING_WORDS; ++w) {
    if (number->words[w] == 0) continue;
    end = 32 * w + 32 - clz(number->words[w]);
    lowest = min(lowest, 32 * w + (int)lowest_bit(number->words[w]));
  }
#if RESULT_IS_FLOAT
  if (end == 0) return 0;
  // The exponent of a square must be even.
  end += takes_root ? end & 1 : 0;
  ulong leading = bits_below(number, end);
  int exponent = number->place + end - UNIT_PLACE;
  bool is_inexact = number->has_more || lowest < end - (takes_root ? 112 : 64);
  if (takes_root) {
    // Digit by digit, two bits of the square for each of 56 of the root.
    const ulong next = bits_below(number, end - 64);
    ulong root = 0, remainder = 0;
    ROLLED for (uint k = 0; k < 56; ++k) {
      remainder = remainder << 2 | (k < 32 ? leading : next) << 2 * (k % 32) >> 62;
      const bool fits = remainder > 4 * root;
      remainder -= fits ? 4 * root + 1 : 0;
      root = 2 * root + fits;
    }
    leading = root << 8;
    is_inexact |= remainder != 0;
    exponent /= 2;
  }
  return result_round(number->negative, leading | is_inexact, UNIT_PLACE + exponent - 1);
#else
  const ulong whole = bits_below(number, UNIT_PLACE - number->place + 64);
  return number->negative ? -whole : whole;
#endif
}
