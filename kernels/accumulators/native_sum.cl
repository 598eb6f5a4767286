// Sums in the device's own arithmetic: integers, which wrap, and floats with `fast` precision.
#if RESULT_IS_FLOAT && SUM_SIZE == 8
#define NATIVE double
#elif RESULT_IS_FLOAT
#define NATIVE float
#elif SUM_SIZE == 8
#define NATIVE ulong
#else
#define NATIVE uint
#endif
typedef NATIVE ${name}_t;

INLINE void ${name}_clear(${name}_t* sum) { *sum = 0; }
INLINE void ${name}_merge(${name}_t* sum, const ${name}_t* later) { *sum += *later; }
INLINE term_t ${name}_neutral(void) { return 0; }
INLINE void ${name}_add(${name}_t* sum, term_t x, bool present, ulong position) { *sum += term_decode(x); }
INLINE void ${name}_add_result(${name}_t* sum, result_t y) { *sum += result_decode(y); }

// For integers.
INLINE void ${name}_add_limb(${name}_t* sum, uint limb, long value) {
  const uint k = limb - UNIT_PLACE / 32;
  *sum += k < 2 ? (ulong)value << 32 * k : 0;
}

INLINE bool ${name}_result(const ${name}_t* sum, result_t* y) {
#if RESULT_IS_FLOAT && RESULT_SIZE == 8
  *y = *sum != *sum ? RESULT_NAN : result_encode(*sum);
#elif RESULT_IS_FLOAT
  *y = *sum != *sum ? RESULT_NAN : result_encode((float)*sum);
#else
  *y = (result_t)*sum;
#endif
  return true;
}

#if ON_CPU && IS_SCAN
#include "accumulators/native_sum_on_cpu.cl"
#endif
