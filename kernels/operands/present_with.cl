// The source, absent wherever the input `partner` is.
INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_partner_t unused;
  *x = 0;
  return ${name}_partner_load(op, i, &unused) && ${name}_source_load(op, i, x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  return present;
}
