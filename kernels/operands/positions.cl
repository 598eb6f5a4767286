// Element i is i.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = i;
  return true;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) x[k] = i + k;
  return WHOLE_PACKET;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
