// values[ids[i]], for ids that a plan has checked. With no test between them, many such loads overlap.
INLINE ulong ${name}_id(const Operands* op, ulong i) {
  ${name}_ids_t id;
  ${name}_ids_load(op, i, &id);
  return id;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  return ${name}_values_load(op, ${name}_id(op, i), x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  return present;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_values_prefetch(op, ${name}_id(op, i)); }
