// The source up to a count on the device. What lies beyond may be rubbish, so no expression may see it.
INLINE ulong ${name}_end(const Operands* op) { return *op->${name}_count > 0 ? *op->${name}_count : 0; }

INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }

INLINE void ${name}_prefetch(const Operands* op, ulong i) {
  if (i < ${name}_end(op)) ${name}_source_prefetch(op, i);
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
#if GROUP == 1 && ${NAME}_SOURCE_IS_ARRAY
  // A CPU's masked load is very slow on a page that was never written, even where it loads nothing.
  ${name}_source_load(op, i, x);
  if (i >= ${name}_end(op)) *x = 0;
  return i < ${name}_end(op);
#else
  *x = 0;
  return i < ${name}_end(op) && ${name}_source_load(op, i, x);
#endif
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  if (i + PACKET <= ${name}_end(op)) return ${name}_source_load_packet(op, i, x);
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  return present;
}
