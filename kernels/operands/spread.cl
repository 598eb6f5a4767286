// Element i is the number of column i % columns in row rows[i / columns]; all ones if that row is bad.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  const ulong row = ${is_long} ? i / ${columns} : (uint)i / ${columns};
  ${name}_rows_t index;
  const bool present = ${name}_rows_load(op, row, &index);
  const ulong number = (ulong)index - op->${name}_base;
  *x = number < op->${name}_limit ? (number - row) * ${columns} + i : ~0ul;
  return present;
}

INLINE uint ${name}_load_within_row(const Operands* op, ulong i, ${name}_t* x) {
  const bool present = ${name}_load(op, i, x);
  UNROLLED for (uint k = 1; k < PACKET; ++k) x[k] = x[0] | k;
  return present ? WHOLE_PACKET : 0;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
#include "operands/rows.cl"
