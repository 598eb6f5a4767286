// The rest of an input in rows, whose width is known only at run time and is a multiple of ${step}. Its own
// file defines _load_in_row, for `count` neighbours that start at a multiple of their number, and _prefetch.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  const ulong row = quotient(i, op->${name}_columns, op->${name}_reciprocal, ${is_long});
  return ${name}_load_in_row(op, row, i - row * op->${name}_columns, 1, x);
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* x) {
  const uint count = min(${step}, PACKET);
  ulong row = quotient(i, op->${name}_columns, op->${name}_reciprocal, ${is_long});
  ulong column = i - row * op->${name}_columns;
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; k += count) {
    if (!${is_long}) {
      row = (uint)row;
      column = (uint)column;
    }
    present |= ${name}_load_in_row(op, row, column, count, x + k) << k;
    const bool ends_row = ${is_long} ? column + count == op->${name}_columns
                                     : (uint)column + count == (uint)op->${name}_columns;
    column = ends_row ? 0 : column + count;
    row += ends_row;
  }
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
