#pragma once
// Sums in the device's own arithmetic: integers, which wrap, and floats with `fast` precision.
#if !RESULT_IS_FLOAT
#if RESULT_SIZE == 8
typedef ulong Sum;
#else
typedef uint Sum;
#endif
INLINE Sum sum_of_term(term_t x) { return x; }
INLINE Sum sum_of_result(result_t y) { return y; }
INLINE result_t result_of_sum(Sum sum) { return (result_t)sum; }
#else
#if TERM_SIZE == 8 || RESULT_SIZE == 8
typedef double Sum;
#else
typedef float Sum;
#endif
INLINE Sum sum_of_term(term_t x) { return term_decode(x); }
INLINE Sum sum_of_result(result_t y) { return result_decode(y); }
INLINE result_t result_of_sum(Sum sum) {
#if RESULT_SIZE == 8
  const result_t y = result_encode(sum);
#else
  const result_t y = result_encode((float)sum);
#endif
  return sum != sum ? RESULT_NAN : y;
}
#endif

typedef Sum Total;
INLINE Total no_total(void) { return 0; }
INLINE Total combine(Total a, Total b) { return a + b; }

INLINE Total absorb(Total total, const term_t* x, uint present, ulong start) {
  Sum tile = sum_of_term(x[0]);
  UNROLLED for (uint k = 1; k < ITEMS; ++k) tile += sum_of_term(x[k]);
  return total + tile;
}

INLINE void deliver(const Operands* op, Total total) { *result_at(op, 0) = result_of_sum(total); }

typedef Sum Prefix;
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b; }
