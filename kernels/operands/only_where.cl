// The source, absent wherever the input `other1` is 0. So is an absent element of that.
INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, i); }

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_other1_t condition;
  ${name}_other1_load(op, i, &condition);
  const bool present = ${name}_source_load(op, i, x);
  *x = condition != 0 ? *x : (${name}_t)0;
  return present & (condition != 0);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_other1_t conditions[PACKET];
  ${name}_other1_load_packet(op, i, conditions);
  const uint present = ${name}_source_load_packet(op, i, x);
  uint kept = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    x[k] = conditions[k] != 0 ? x[k] : (${name}_t)0;
    kept |= (uint)(conditions[k] != 0) << k;
  }
  return present & kept;
}
