// The monoid of a user's operator.
typedef term_t Total;

INLINE Total no_total(void) { return term_encode(operator_identity()); }

INLINE Total combine(Total a, Total b) {
  return term_encode(operator_expression(term_decode(a), term_decode(b)));
}

INLINE Total total_of(term_t x, bool present, uint base) { return present ? x : no_total(); }
INLINE result_t result_of(Total total, uint base) { return total; }
