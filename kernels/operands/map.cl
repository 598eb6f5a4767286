// An input made from its source element by element. Its own file defines _apply.
INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t x;
  const bool present = ${name}_source_load(op, i, &x);
  *y = 0;
  if (present) *y = ${name}_apply(op, x, i);
  return present;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t x[PACKET];
  const uint present = ${name}_source_load_packet(op, i, x);
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    y[k] = 0;
    if (has_bit(present, k)) y[k] = ${name}_apply(op, x[k], i + k);
  }
  return present;
}
