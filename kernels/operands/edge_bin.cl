// The bin of a histogram that a sample falls in, or all ones. Samples are compared as integer keys, exactly,
// with a table of where each bin begins and ends. Float arithmetic only guesses where to look first.
#if ${NAME}_SOURCE_SIZE == 8
typedef long ${name}_key;
#else
typedef int ${name}_key;
#endif

// src/ops/edges.cpp makes the same keys. A NaN's lies beyond those of the infinities.
INLINE ${name}_key ${name}_key_of(${name}_source_t x) {
  const ${name}_source_t sign = (ulong)1 << (8 * ${NAME}_SOURCE_SIZE - 1);
#if ${NAME}_SOURCE_IS_FLOAT
  return x >= sign ? -(${name}_key)(x ^ sign) : (${name}_key)x;
#else
  return ${NAME}_SOURCE_IS_SIGNED || ${NAME}_SOURCE_SIZE < 4 ? x : x ^ sign;
#endif
}

INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  const ${name}_key key = ${name}_key_of(x);
  const uint last = op->${name}_last_bin;
  uint bin = 0;
#if ${NAME}_SOURCE_SIZE < 8 || !${NAME}_SOURCE_IS_FLOAT || defined(cl_khr_fp64)
  const float place = ((float)${name}_source_decode(x) - op->${name}_origin) * op->${name}_scale;
  bin = place > 0 ? (place < last ? (uint)place : last) : 0;
#endif
  if (key >= op->${name}_keys[bin].x && key < op->${name}_keys[bin].y) return bin;

  if (key < op->${name}_keys[0].x || key > op->${name}_keys[last].y) return UINT_MAX;
  bin = 0;
  for (uint step = 1u << (31 - clz(last | 1)); step != 0; step /= 2) {
    if (bin + step <= last && op->${name}_keys[bin + step].x <= key) bin += step;
  }
  return bin;
}
#include "operands/map.cl"
