// The input `viewed` through a shape and strides. The axes come innermost first.
#define HAS_VIEWS

typedef union {
  long${rank} whole;
  long lanes[${rank}];
} ${name}_axes;

// Also gives the index along the innermost axis.
INLINE ulong ${name}_locate(const Operands* op, ulong i, ulong* column) {
  const ${name}_axes lengths = {op->${name}_lengths}, steps = {op->${name}_steps};
  ulong place = op->${name}_first;
  UNROLLED for (uint d = 0; d < ${rank}; ++d) {
    const ulong length = lengths.lanes[d];
    const ulong outer = d + 1 < ${rank} && i >= length ? i / length : 0;
    if (d == 0) *column = i - outer * length;
    place += (i - outer * length) * steps.lanes[d];
    i = outer;
  }
  return place;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ulong column;
  return ${name}_viewed_load(op, ${name}_locate(op, i, &column), x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  const long step = op->${name}_steps.s0;
  ulong column;
  const ulong place = ${name}_locate(op, i, &column);
  uint present = 0;
  if (column + PACKET > op->${name}_lengths.s0) {
    UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, i + k, x + k) << k;
  } else if (step == 1 && (GROUP == 1 || place % PACKET == 0)) {
    present = ${name}_viewed_load_packet(op, place, x);
  } else {
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      present |= (uint)${name}_viewed_load(op, place + k * step, x + k) << k;
    }
  }
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
