// The source from position `first` on, which is a multiple of every PACKET.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  return ${name}_source_load(op, op->${name}_first + i, x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  return ${name}_source_load_packet(op, op->${name}_first + i, x);
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, op->${name}_first + i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${name}_source_prefetch(op, op->${name}_first + i); }
