// Like operands/gather.cl, for ids that may themselves be absent.
INLINE ulong ${name}_id(const Operands* op, ulong i) {
  ${name}_ids_t id;
  ${name}_ids_load(op, i, &id);
  return id;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_ids_t id;
  const bool has_id = ${name}_ids_load(op, i, &id);
  const ulong position = (ulong)id - op->${name}_base;
  *x = 0;
  return has_id && position < op->${name}_limit && ${name}_values_load(op, position, x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  return present;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_ids_prefetch(op, i); }
