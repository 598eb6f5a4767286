// Each element of `rows`, as many times as there are columns.
#include "operands/quotient.cl"

INLINE uint ${name}_load_in_row(const Operands* op, ulong row, ulong column, uint count, ${name}_t* x) {
  const bool present = ${name}_rows_load(op, row, x);
  UNROLLED for (uint k = 1; k < count; ++k) x[k] = x[0];
  return present ? (1u << count) - 1 : 0;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
#include "operands/rows.cl"
