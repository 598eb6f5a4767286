// Sums in doubles, or in PAIRS of them where the lower gathers what the upper loses. The largest and smallest
// terms show either that nothing was rounded, or how much can have been. A result is accepted if both ends of
// that bound round alike. The others, and all where there are no doubles, are made in limbs.
#include "bins/rows/long_sums.cl"
#define NEEDS_LIMBS 1
#define HAS_TOTALS IN_DOUBLES

#if IN_DOUBLES
#define REAL_SIZE 8
#include "blocks/sizes.cl"
#include "platform/intervals.cl"

typedef struct {
  double high;
  double low;
  Sizes sizes;
} Total;

// A CPU's compiler would not make vectors of these by itself.
#if PACKET == 1
#define LANES_OF(type) union { type whole; type lanes[1]; }
#else
#define LANES_OF(type) union { PASTE(type, PACKET) whole; type lanes[PACKET]; }
#endif
typedef LANES_OF(double) Doubles;
typedef LANES_OF(uint) Words;

typedef struct {
  Doubles high;
  Doubles low;
  Words smallest;
  Words largest;
} Totals;

INLINE void clear_totals(Totals* totals) {
  totals->high.whole = totals->low.whole = 0;
  totals->smallest.whole = no_sizes().smallest;
  totals->largest.whole = no_sizes().largest;
}

INLINE void add_packet(Totals* totals, const term_t* x, uint present, uint position) {
  Doubles terms, sum, added;
  Words sizes;
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    terms.lanes[k] = term_decode(x[k]);
    Sizes own = no_sizes();
    include_size(&own, x[k]);
    sizes.lanes[k] = own.largest;
  }
  totals->largest.whole = max(totals->largest.whole, sizes.whole);
  totals->smallest.whole = min(totals->smallest.whole, sizes.whole - 1);
  sum.whole = totals->high.whole + terms.whole;
  added.whole = sum.whole - totals->high.whole;
  if (PAIRS)
    totals->low.whole += (totals->high.whole - (sum.whole - added.whole)) + (terms.whole - added.whole);
  totals->high.whole = sum.whole;
}

INLINE Total total_in(const Totals* totals, uint k) {
  return (Total){
      totals->high.lanes[k], totals->low.lanes[k], {totals->smallest.lanes[k], totals->largest.lanes[k]}};
}

INLINE Total merged(Total a, Total b) {
  const double high = a.high + b.high;
  return (Total){high, PAIRS ? a.low + b.low + error_of(a.high, b.high, high) : 0,
                 {min(a.sizes.smallest, b.sizes.smallest), max(a.sizes.largest, b.sizes.largest)}};
}

// How far a finite total of `count` terms can be from the truth.
INLINE double error_bound(Total total, uint count) {
  const int doublings = 32 - clz(max(count, 1u) - 1);
  // Every partial sum lies below this place: of the terms or, in a pair, of what the upper double lost.
  int top = place_of_size(total.sizes.largest) + TERM_DIGITS + doublings;
  if (PAIRS) top += doublings - 53;
  if (top - 53 <= (int)place_of_size(total.sizes.smallest)) return 0;
  // Each term brings at most two additions, and each of those loses at most half a unit of 2^(top - 53).
  return as_double((ulong)max(top - 53 + doublings - UNIT_PLACE + 1023, 1) << 52);
}

// The flags of a total that is not finite, or 0 if an overflow on the way may be to blame.
INLINE uint nonfinite_in(Total total) {
#if TERM_IS_FLOAT
  Sizes infinite = no_sizes();
  include_size(&infinite, TERM_INFINITY);
  if (total.sizes.largest > infinite.largest) return PLUS_INFINITY | MINUS_INFINITY;
  if (total.sizes.largest == infinite.largest && isinf(total.high))
    return total.high < 0 ? MINUS_INFINITY : PLUS_INFINITY;
#endif
  return 0;
}

INLINE bool is_finite(Total total) { return fabs(total.high) < 0x1p1022 && fabs(total.low) < 0x1p1022; }

INLINE bool is_exact(Total total, uint count) {
  return is_finite(total) ? error_bound(total, count) == 0 : nonfinite_in(total) != 0;
}

INLINE result_t rounded_double(double value) {
#if RESULT_SIZE == 2
  const ulong bits = as_ulong(value);
  const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  return value == 0 ? 0 : result_round(value < 0, bits << 11 | 1ul << 63, exponent + UNIT_PLACE);
#elif RESULT_SIZE == 4
  return as_uint((float)value);
#else
  return as_ulong(value);
#endif
}

INLINE result_t rounded_pair(double high, double low) {
  return rounded_double(RESULT_SIZE == 8 ? high + low : sum_to_odd(high, low));
}

// False if the result is in doubt.
INLINE bool finish_total(Total total, uint count, result_t existing, Output output, ulong4 rule,
                         result_t* result) {
  if (UNLIKELY(!is_finite(total))) {
    *result = updated(existing, result_from_nonfinite(nonfinite_in(total) | result_nonfinite(existing)));
    return nonfinite_in(total) != 0;
  }
  double bound = error_bound(total, count);
  double high = total.high;
  double low = PAIRS ? total.low : 0;
#if MEAN
  *result = EMPTY_MEAN;
  if (count == 0) return true;
  const double sum = high + low;
  // The remainders below are exact unless they underflow.
  if (TERM_SIZE == 8 && sum != 0 && fabs(sum) < 0x1p-800) return false;
  low = error_of(high, low, sum);
  const double divisor = count;
  const double reciprocal = 1 / divisor;
  high = sum * reciprocal;
  bound *= reciprocal;
  const double remainder = fma(-high, divisor, sum);
  const double rest = remainder + low;
  const bool loses = error_of(remainder, low, rest) != 0 || (rest != 0 && fabs(rest) < 0x1p-960);
  low = rest * reciprocal;
  if (loses || fma(low, divisor, -rest) != 0) bound += 0x1p-1000;
#else
  if (!PAIRS && bound == 0 && existing == 0) {
    *result = rounded_double(high);
    return true;
  }
  const double added = result_decode(existing);
  if (UNLIKELY(!(fabs(added) < 0x1p1022))) return false;
  high += added;
  const double lost = error_of(total.high, added, high);
  if (PAIRS && error_of(low, lost, low + lost) != 0) bound += 0x1p-1000;
  low += lost;
#endif
  // This covers the roundings of `low`, here and above.
  if (bound != 0) bound = 2 * bound + fabs(low) * 0x1p-49;
  const result_t least = rounded_pair(high, low - bound);
  *result = updated(existing, least);
  return bound == 0 || least == rounded_pair(high, low + bound);
}

INLINE void add_global_double(Pieces* pieces, ulong cell, double value) {
  const ulong bits = as_ulong(value) & LONG_MAX;
  const uint step = max((uint)(bits >> 52), 1u) - 1;
  add_global_digits(pieces, cell, digits_of(value < 0, bits - ((ulong)step << 52), step + UNIT_PLACE - 1074));
}

INLINE void add_piece(Pieces* pieces, ulong cell, ulong part, Total total) {
  if (UNLIKELY(!is_finite(total))) {
    add_global_flags(pieces, cell, nonfinite_in(total));
    return;
  }
  add_global_double(pieces, cell, total.high);
  if (PAIRS) add_global_double(pieces, cell, total.low);
}
#endif
