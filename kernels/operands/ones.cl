// Every element is 1: the weights of a count.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = 1;
  return true;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) x[k] = 1;
  return WHOLE_PACKET;
}
