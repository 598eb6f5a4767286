// The monoid of a user's operator.
typedef term_t Total;

INLINE Total no_total(void) { return term_encode(operator_identity()); }

INLINE Total combine(Total a, Total b) {
#if TERM_IS_STRUCT
  union {
    Total bits;
    operator_value fields;
  } earlier = {a}, later = {b}, both = {(Total)0};
  operator_expression(&earlier.fields, &later.fields, &both.fields);
  return both.bits;
#else
  operator_value earlier = term_decode(a), later = term_decode(b), both;
  operator_expression(&earlier, &later, &both);
  return term_encode(both);
#endif
}

INLINE Total total_of(term_t x, bool present, uint base) { return present ? x : no_total(); }
INLINE result_t result_of(Total total, uint base) { return total; }
