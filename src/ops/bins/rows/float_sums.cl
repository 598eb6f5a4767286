// Sums in doubles, or in PAIRS of them where the lower gathers what the upper loses. The largest and smallest
// terms show either that nothing was rounded, or how much can have been. A result is accepted if both ends of
// that bound round alike. The others, and all where there are no doubles, are made in limbs.
#include "bins/rows/long_sums.cl"
#define NEEDS_LIMBS 1
#define HAS_TOTALS IN_DOUBLES

#if IN_DOUBLES
#include "bins/pairs.cl"
#include "exact/sizes.cl"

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

INLINE Total total_of(term_t x, uint position) {
  Total total = {(double)term_decode(x), 0, no_sizes()};
  include_size(&total.sizes, x);
  return total;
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

INLINE bool is_finite(Total total) { return has_headroom(total.high) && has_headroom(total.low); }

INLINE bool is_exact(Total total, uint count) {
  return is_finite(total) ? error_bound(total, count) == 0 : nonfinite_in(total) != 0;
}

// False if the result is in doubt.
INLINE bool finish_total(Total total, uint count, result_t existing, Output output, ulong4 rule,
                         result_t* result) {
  if (UNLIKELY(!is_finite(total))) {
    *result = updated(existing, result_from_nonfinite(nonfinite_in(total) | result_nonfinite(existing)));
    return nonfinite_in(total) != 0;
  }
  const double bound = error_bound(total, count);
  if (!MEAN && !PAIRS && bound == 0 && existing == 0) {
    *result = narrowed(total.high);
    return true;
  }
  return round_pair(total.high, PAIRS ? total.low : 0, bound, count, existing, result);
}

INLINE void add_piece(Pieces* pieces, ulong cell, ulong part, Total total) {
  if (UNLIKELY(!is_finite(total))) {
    add_global_flags(pieces, cell, nonfinite_in(total));
    return;
  }
  add_global_digits(pieces, cell, digits_of_double(total.high));
  if (PAIRS) add_global_digits(pieces, cell, digits_of_double(total.low));
}
#endif
