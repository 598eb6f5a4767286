// The source times the input `other1`, rounded once to this input's type, which holds both.
INLINE ${name}_t ${name}_product(${name}_source_t x, ${name}_other1_t bits) {
  const ${type} factor = ${name}_other1_decode(bits);
#if !${NAME}_SOURCE_IS_FLOAT && ${NAME}_SOURCE_SIZE == 8
  // A double lacks the lowest bits of the largest integers, so those are multiplied apart.
  const uint lowest = x & 0x7ff;
  if (UNLIKELY(abs(x) >> 53 != 0 && lowest != 0 && isfinite(factor))) {
    return ${name}_encode(fma((double)(x - lowest), factor, lowest * factor));
  }
#endif
  return ${name}_encode((${type})${name}_source_decode(x) * factor);
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t x;
  ${name}_other1_t factor;
  ${name}_other1_load(op, i, &factor);
  const bool present = ${name}_source_load(op, i, &x);
  *y = present ? ${name}_product(x, factor) : 0;
  return present;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t x[PACKET];
  ${name}_other1_t factors[PACKET];
  ${name}_other1_load_packet(op, i, factors);
  const uint present = ${name}_source_load_packet(op, i, x);
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    y[k] = has_bit(present, k) ? ${name}_product(x[k], factors[k]) : 0;
  }
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }
