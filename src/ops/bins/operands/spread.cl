// Element i is the number of column i % columns in row rows[i / columns]; all ones if that row is bad.
#include "operands/quotient.cl"

INLINE uint ${name}_load_in_row(const Operands* op, ulong row, ulong column, uint count, ${name}_t* x) {
  ${name}_rows_t index;
  const bool present = ${name}_rows_load(op, row, &index);
  const ulong number = (ulong)index - op->${name}_base;
  const ${name}_t first = (${name}_t)number * (${name}_t)op->${name}_columns + (${name}_t)column;
  UNROLLED for (uint k = 0; k < count; ++k) x[k] = (number < op->${name}_limit ? first : ~(${name}_t)0) | k;
  return present ? (1u << count) - 1 : 0;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) {
  ${name}_rows_prefetch(op, quotient(i, op->${name}_columns, op->${name}_reciprocal, ${is_long}));
}
#include "operands/rows.cl"
