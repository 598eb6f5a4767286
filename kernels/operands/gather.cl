// values[ids[i] - base]. A bad id makes the element absent; faults/check_ids.cl reports it.
#define GATHERS 1

INLINE bool ${name}_fetch(const Operands* op, ${name}_ids_t id, ${name}_t* x) {
  const ulong position = (ulong)id - op->${name}_base;
  *x = 0;
  return position < op->${name}_limit && ${name}_values_load(op, position, x);
}

INLINE ulong ${name}_id(const Operands* op, ulong i) {
  ${name}_ids_t id;
  ${name}_ids_load(op, i, &id);
  return id;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  return ${name}_fetch(op, (${name}_ids_t)${name}_id(op, i), x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_ids_t ids[PACKET];
  ${name}_ids_load_packet(op, i, ids);
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_fetch(op, ids[k], x + k) << k;
  return present;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) {
#if GROUP == 1
  // A CPU fetches the ids ahead by itself, and waits for the values.
  const ulong position = ${name}_id(op, i) - op->${name}_base;
  if (position < op->${name}_limit) ${name}_values_prefetch(op, position);
#else
  ${name}_ids_prefetch(op, i);
#endif
}
