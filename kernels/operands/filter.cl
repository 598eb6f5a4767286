// The source, absent wherever the expression is false.
INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }

INLINE bool ${name}_keep(const Operands* op, bool present, ulong i, ${name}_t* element) {
  const ${name}_t x = *element;
  const bool kept = present && ${name}_expression(${arguments});
  *element = kept ? x : (${name}_t)0;
  return kept;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  return ${name}_keep(op, ${name}_source_load(op, i, x), i, x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  const uint present = ${name}_source_load_packet(op, i, x);
  uint kept = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    kept |= (uint)${name}_keep(op, has_bit(present, k), i + k, x + k) << k;
  }
  return kept;
}
