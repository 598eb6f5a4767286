#pragma once
// 128-bit fixed point, whose unit has place `base`. Where terms lie close enough together, it makes exact
// sums much faster than limbs do.

typedef struct {
  ulong low;
  ulong high;
} Fixed;

INLINE Fixed no_fixed(void) { return (Fixed){0, 0}; }

INLINE Fixed add_fixed(Fixed a, Fixed b) {
  Fixed sum;
#if NVIDIA
  __asm__("add.cc.u64 %0, %2, %4; addc.u64 %1, %3, %5;"
      : "=&l"(sum.low), "=l"(sum.high)
      : "l"(a.low), "l"(a.high), "l"(b.low), "l"(b.high));
#else
  sum.low = a.low + b.low;
  sum.high = a.high + b.high + (sum.low < a.low);
#endif
  return sum;
}

INLINE Fixed negated_if(bool negative, Fixed value) {
  const ulong mask = -(ulong)negative;
  return add_fixed((Fixed){value.low ^ mask, value.high ^ mask}, (Fixed){negative, 0});
}

// value * 2^shift, for a shift below 128.
INLINE Fixed shifted(long value, uint shift) {
  const ulong low = (ulong)value << shift;
  const ulong high = value >> 1 >> ~shift;
  return (shift & 64) != 0 ? (Fixed){0, low} : (Fixed){low, high};
}

INLINE Fixed fixed_term(term_t x, uint base) {
#if TERM_DIGITS < 64
  return shifted(term_significand(x), term_place(x) - base);
#else
  const Fixed halved = shifted((long)(x >> 1), UNIT_PLACE - base + 1);
  return add_fixed(halved, shifted(x & 1, UNIT_PLACE - base));
#endif
}

#if RESULT_IS_FLOAT && RESULT_SIZE == 4
// The device rounds a 64-bit integer to float correctly, and two words hold the 26 bits that matter.
// The scaling is exact as long as the factor is a normal float.
INLINE bool can_round(uint base, uint ceiling) {
  return base >= UNIT_PLACE - 126 && ceiling <= UNIT_PLACE + 128;
}

INLINE result_t round_fixed(Fixed value, uint base) {
  const long middle = upsample((int)value.high, (uint)(value.low >> 32));
  const bool needs_high = (long)value.high != (int)value.high;
  const bool needs_middle = middle != (int)middle;
  const long high = value.high | (value.low != 0);
  const long leading = needs_high ? high : (needs_middle ? middle | ((uint)value.low != 0) : (long)value.low);
  const uint place = base + (needs_high ? 64 : (needs_middle ? 32 : 0));
  return as_uint((float)leading * as_float((place + 127 - UNIT_PLACE) << 23));
}
#elif RESULT_IS_FLOAT
INLINE bool can_round(uint base, uint ceiling) { return true; }

INLINE result_t round_fixed(Fixed value, uint base) {
  const bool negative = (long)value.high < 0;
  const Fixed size = negated_if(negative, value);
  const bool is_short = size.high == 0;
  const ulong upper = is_short ? size.low : size.high;
  const ulong lower = is_short ? 0 : size.low;
  const uint zeros = clz(upper);
  const ulong leading = upper << zeros | lower >> 1 >> ~zeros | (lower << zeros != 0);
  return upper == 0 ? 0 : result_round(negative, leading, base + (is_short ? 63 : 127) - zeros);
}
#endif
