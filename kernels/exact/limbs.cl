#pragma once
// An exact sum is a row of limbs (Kulisch's long accumulator). Limb l is a signed 64-bit count of
// 2^(32 * l - UNIT_PLACE). Carries wait in its upper half, so 2^31 digits can be added in any order.

// The limbs that terms reach, and one for carries. A stored row ends with a word of nonfinite flags.
#define FIRST_LIMB (TERM_LOWEST / 32)
#define LIMBS ((TERM_HIGHEST + TERM_DIGITS - 1) / 32 - FIRST_LIMB + 2)

// A number cut into what it adds to three limbs.
typedef struct {
  uint limb;
  long digits[3];
} Digits;

INLINE Digits digits_of(bool negative, ulong magnitude, uint place) {
  const uint shift = place % 32;
  const ulong low = magnitude << shift;
  Digits cut = {place / 32, {(uint)low, low >> 32, magnitude >> 1 >> (63 - shift)}};
  UNROLLED for (uint d = 0; d < 3; ++d) cut.digits[d] = negative ? -cut.digits[d] : cut.digits[d];
  return cut;
}

INLINE Digits digits_of_signed(long value, uint place) { return digits_of(value < 0, abs(value), place); }
INLINE Digits digits_of_term(term_t x) {
  return digits_of(term_negative(x), term_magnitude(x), term_place(x));
}

INLINE long digit_in(Digits cut, uint limb) {
  const uint d = limb - cut.limb;
  return d == 0 ? cut.digits[0] : d == 1 ? cut.digits[1] : d == 2 ? cut.digits[2] : 0;
}

// Limbs from `first` up to `end`.
typedef struct {
  uint first;
  uint end;
} LimbRange;

INLINE LimbRange no_limbs(void) { return (LimbRange){UINT_MAX, 0}; }

INLINE void include_limb(LimbRange* range, uint limb) {
  range->first = min(range->first, limb);
  range->end = max(range->end, limb + 1);
}

INLINE void include_digits(LimbRange* range, Digits cut) {
  UNROLLED for (uint d = 0; d < 3; ++d) {
    if (cut.digits[d] != 0) include_limb(range, cut.limb + d);
  }
}
