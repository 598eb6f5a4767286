// A bin of a grid, from its bins along the outer axes and along the inner one. All ones stands for none.
INLINE ${name}_t ${name}_combine(const Operands* op, ${name}_outer_t outer, ${name}_source_t inner) {
  const bool is_none = outer == ~(${name}_outer_t)0 || inner == ~(${name}_source_t)0;
  return is_none ? ~(${name}_t)0 : (${name}_t)outer * op->${name}_inner_bins + inner;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_outer_t outer;
  ${name}_source_t inner;
  const bool present = ${name}_outer_load(op, i, &outer) & ${name}_source_load(op, i, &inner);
  *y = present ? ${name}_combine(op, outer, inner) : 0;
  return present;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_outer_t outer[PACKET];
  ${name}_source_t inner[PACKET];
  const uint present = ${name}_outer_load_packet(op, i, outer) & ${name}_source_load_packet(op, i, inner);
  UNROLLED for (uint k = 0; k < PACKET; ++k)
    y[k] = has_bit(present, k) ? ${name}_combine(op, outer[k], inner[k]) : 0;
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }

INLINE void ${name}_prefetch(const Operands* op, ulong i) {
  ${name}_outer_prefetch(op, i);
  ${name}_source_prefetch(op, i);
}
