// A user's operator. See operands/operator.cl.
typedef term_t total_t;

INLINE term_t total_neutral(void) { return term_encode(operator_identity()); }
INLINE void total_clear(total_t* total) { *total = total_neutral(); }

// PoCL 3.1 miscompiles a scan of structs when it vectorises this across work-items.
#if TERM_IS_STRUCT && GROUP > 1 && defined(__x86_64__)
__attribute__((noinline))
#else
INLINE
#endif
void total_merge(total_t* total, const total_t* later) {
#if TERM_IS_STRUCT
  union {
    total_t bits;
    operator_value fields;
  } a = {*total}, b = {*later}, both = {(total_t)0};
  operator_expression(&a.fields, &b.fields, &both.fields);
  *total = both.bits;
#else
  operator_value a = term_decode(*total), b = term_decode(*later), both;
  operator_expression(&a, &b, &both);
  *total = term_encode(both);
#endif
}

INLINE void total_add(total_t* total, term_t x, bool present, ulong position) {
  const total_t own = present ? x : total_neutral();
  total_merge(total, &own);
}

INLINE void total_add_result(total_t* total, result_t y) { total_merge(total, &y); }

INLINE bool total_result(const total_t* total, result_t* y) {
  *y = *total;
  return true;
}
