// The bin of a histogram that a sample falls in, or all ones. Samples are compared as integer keys, exactly,
// with a table of where each bin begins and ends. Float arithmetic guesses where to look first, and is
// believed within `reach` of a bin's middle.
#if ${NAME}_SOURCE_SIZE == 8
typedef long ${name}_key;
#else
typedef int ${name}_key;
#endif

// src/ops/bins/edges.cpp makes the same keys. A NaN's lies beyond those of the infinities.
INLINE ${name}_key ${name}_key_of(${name}_source_t x) {
  const ${name}_source_t sign = (ulong)1 << (8 * ${NAME}_SOURCE_SIZE - 1);
#if ${NAME}_SOURCE_IS_FLOAT
  return x >= sign ? -(${name}_key)(x ^ sign) : (${name}_key)x;
#else
  return ${NAME}_SOURCE_IS_SIGNED || ${NAME}_SOURCE_SIZE < 4 ? x : x ^ sign;
#endif
}

// Returns whether the guess is sure to be right. Adding 1.5 * 2^23 rounds to an integer, in the lowest bits.
INLINE bool ${name}_guess(const Operands* op, ${name}_source_t x, uint* bin) {
#if ${NAME}_SOURCE_SIZE < 8 || !${NAME}_SOURCE_IS_FLOAT || defined(cl_khr_fp64)
  const float place = ((float)${name}_source_decode(x) - op->${name}_origin) * op->${name}_scale - 0.5f;
  const float shifted = place + 0x1.8p23f;
  *bin = as_uint(shifted) - as_uint(0x1.8p23f);
  return (*bin <= op->${name}_last_bin) & (fabs(place - (shifted - 0x1.8p23f)) < op->${name}_reach);
#else
  return false;
#endif
}

INLINE uint ${name}_search(const Operands* op, ${name}_source_t x) {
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

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t x;
  const bool present = ${name}_source_load(op, i, &x);
  *y = 0;
  if (present && !${name}_guess(op, x, y)) *y = ${name}_search(op, x);
  return present;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t x[PACKET];
  const uint present = ${name}_source_load_packet(op, i, x);
  bool is_sure = present == WHOLE_PACKET;
  UNROLLED for (uint k = 0; k < PACKET; ++k) is_sure &= ${name}_guess(op, x[k], y + k);
  if (is_sure) return present;
  UNROLLED for (uint k = 0; k < PACKET; ++k) y[k] = has_bit(present, k) ? ${name}_search(op, x[k]) : 0;
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }
