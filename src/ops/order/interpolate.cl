#pragma once
// NumPy's linear method, which is definition 7 of Hyndman and Fan. It uses integers alone, so every device
// gives the same bits.
#include "exact/limbs.cl"

// A quantile lies `fraction / 2^shift` of the way from the element of this rank to the next.
typedef struct {
  ulong rank;
  ulong fraction;
  uint shift;
} VirtualIndex;

// `q` is the bits of a double from 0 to 1. Its product with count - 1 is rounded to a double, as in NumPy, so
// that the 0.1 quantile of 11 elements is one of them.
INLINE VirtualIndex virtual_index(ulong count, ulong q) {
  const uint step = max((uint)(q >> 52), 1u) - 1;
  const ulong significand = q - ((ulong)step << 52);
  const ulong last = sub_sat(count, 1ul);
  const ulong high = mul_hi(significand, last);
  ulong product = significand * last;
  uint shift = 1074 - step;
  const int excess = (high != 0 ? 128 - (int)clz(high) : 64 - (int)clz(product)) - 53;
  if (excess > 0) {
    const ulong kept = high << (64 - excess) | product >> excess;
    product = kept + ((product << (64 - excess) | (kept & 1)) > 1ul << 63);
    shift -= excess;
  }
  const ulong rank = shift < 64 ? product >> shift : 0;
  const ulong fraction = product - (rank << shift % 64);
  if (fraction == 0) return (VirtualIndex){rank, 0, 0};
  const uint zeros = 63 - clz(fraction & -fraction);
  return (VirtualIndex){rank, fraction >> zeros, shift - zeros};
}

#if RESULT_IS_FLOAT
#include "exact/rounder.cl"

// a + b t - a t in limbs. The places are raised by UNIT_PLACE, to keep those of the products positive.
INLINE result_t interpolated_in_limbs(term_t a, uint a_place, term_t b, uint b_place, VirtualIndex t) {
  const ulong a_size = term_magnitude(a), b_size = term_magnitude(b);
  const uint a_low = a_place + UNIT_PLACE - t.shift, b_low = b_place + UNIT_PLACE - t.shift;
  const Digits parts[5] = {digits_of(term_negative(a), a_size, a_place + UNIT_PLACE),
                           digits_of(!term_negative(a), a_size * t.fraction, a_low),
                           digits_of(!term_negative(a), mul_hi(a_size, t.fraction), a_low + 64),
                           digits_of(term_negative(b), b_size * t.fraction, b_low),
                           digits_of(term_negative(b), mul_hi(b_size, t.fraction), b_low + 64)};
  const uint end = max(parts[0].limb, max(parts[2].limb, parts[4].limb)) + 3;
  Rounder rounder = start_rounding();
  for (uint limb = min(a_low, b_low) / 32; limb < end; ++limb) {
    long sum = 0;
    UNROLLED for (uint k = 0; k < 5; ++k) sum += digit_in(parts[k], limb);
    feed(&rounder, limb - UNIT_PLACE / 32, sum);
  }
  return rounded(rounder, end - UNIT_PLACE / 32);
}

// The true a + (b - a) t, rounded once.
INLINE result_t interpolated(term_t a, term_t b, VirtualIndex t) {
  if (t.fraction == 0) b = a;
  const uint nonfinite = term_nonfinite(a) | term_nonfinite(b);
  if (nonfinite != 0) return result_from_nonfinite(nonfinite);
  const ulong a_size = term_magnitude(a), b_size = term_magnitude(b);
  const uint a_place = term_place(a_size != 0 ? a : b), b_place = term_place(b_size != 0 ? b : a);
  const uint low = min(a_place, b_place);
  const uint bits = max(a_place + 64 - (uint)clz(a_size), b_place + 64 - (uint)clz(b_size)) - low;
  if (bits + t.shift > 62) return interpolated_in_limbs(a, a_place, b, b_place, t);

  const ulong from = (term_negative(a) ? -a_size : a_size) << (a_place - low);
  const ulong to = (term_negative(b) ? -b_size : b_size) << (b_place - low);
  const long total = (from << t.shift) + (to - from) * t.fraction;
  if (total == 0) return 0;
  const uint zeros = clz(abs(total));
  return result_round(total < 0, abs(total) << zeros, low - t.shift + 63 - zeros);
}
#else
// The true a + (b - a) t, rounded towards zero.
INLINE result_t interpolated(term_t a, term_t b, VirtualIndex t) {
  const ulong span = (ulong)b - (ulong)a;
  const ulong low = span * t.fraction, high = mul_hi(span, t.fraction);
  const uint shift = min(t.shift, 127u);
  if (shift == 0) return a;
  const ulong whole = shift < 64 ? high << (64 - shift) | low >> shift : high >> (shift - 64);
  const bool is_exact = shift < 64 ? low << (64 - shift) == 0 : low == 0 && whole << (shift - 64) == high;
  const term_t below = (ulong)a + whole;
  return below + (term_negative(below) && !is_exact);
}
#endif
