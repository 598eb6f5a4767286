// An input in rows of ${columns} elements. Its own file defines _load, _load_within_row and _prefetch.
INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  if (${columns} % PACKET == 0) return ${name}_load_within_row(op, i, x);
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
