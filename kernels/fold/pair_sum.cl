// The monoid of exact sums in two doubles: a rounded sum and what it lost. It needs no look at the terms
// beforehand. Where the second double must round too it becomes a NaN, and a result that meets one asks
// for the whole fold to be done again in limbs.
#include "fold/range.cl"
#include "platform/doubles.cl"

typedef struct {
  double sum;
  double lost;
} Total;

INLINE Total no_total(void) { return (Total){0, 0}; }
INLINE Total total_of(term_t x, bool present, Base base) { return (Total){term_decode(x), 0}; }

INLINE Total with_double(double sum, Bounds lost, double x) {
  const double next = sum + x;
  return (Total){next, if_exact(bounded_sum(lost, error_of(sum, x, next)))};
}

INLINE Total combine(Total a, Total b) {
  return with_double(a.sum, bounded_sum((Bounds){a.lost, a.lost}, b.lost), b.sum);
}

INLINE Total with_term(Total total, term_t x, bool present, Base base) {
  return with_double(total.sum, (Bounds){total.lost, total.lost}, term_decode(x));
}

INLINE result_t result_of(Total total, Base base) {
#if RESULT_SIZE == 8
  double y = total.sum + total.lost;
#else
  float y = sum_to_odd(total.sum, total.lost);
#endif
  if (UNLIKELY(y != y)) {
    // Floats cannot overflow a double, so their sum is nonfinite only if it should be.
    if (TERM_SIZE == 8 || isfinite(total.sum)) atomic_max(&base->largest, UINT_MAX);
    if (!isinf(total.sum)) return RESULT_NAN;
    y = total.sum;
  }
  return result_encode(y);
}
