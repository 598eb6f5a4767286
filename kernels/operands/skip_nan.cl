// The source, absent wherever it is NaN.
INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }

INLINE bool ${name}_keep(${name}_t* x) {
  const bool is_number = (${name}_t)(*x << 1) <= (${name}_t)(${infinity}ul << 1);
  *x = is_number ? *x : 0;
  return is_number;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  const bool present = ${name}_source_load(op, i, x);
  return present & ${name}_keep(x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  const uint present = ${name}_source_load_packet(op, i, x);
  uint kept = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) kept |= (uint)${name}_keep(x + k) << k;
  return present & kept;
}
