// The rest of an input whose own file defines only _load.
INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
