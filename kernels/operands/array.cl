// Every input defines these. An absent element, one whose id was dropped, reads as 0.
//   _load         one element; false if it is absent
//   _load_packet  PACKET elements from a multiple of PACKET; a bit for each that is present
//   _id           the id that the element was gathered through, else 0
//   _prefetch     a hint that element i will be loaded soon; unless the input is an array, it must exist
#define ${NAME}_IS_ARRAY 1

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = op->${name}_data[i];
  return true;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
#if ${aligned}
  const union {
    PASTE(${bits}, PACKET) whole;
    ${name}_t items[PACKET];
  } packet = {*(const global PASTE(${bits}, PACKET)*)(op->${name}_data + i)};
  UNROLLED for (uint k = 0; k < PACKET; ++k) x[k] = packet.items[k];
#else
  UNROLLED for (uint k = 0; k < PACKET; ++k) x[k] = op->${name}_data[i + k];
#endif
  return WHOLE_PACKET;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { prefetch_line(op->${name}_data + i); }
