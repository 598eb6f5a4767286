// Like operands/gather.cl, but each id picks a row of values.
INLINE bool ${name}_find(const Operands* op, ulong i, ulong* position) {
  const ulong row = ${is_long} ? i / ${columns} : (uint)i / ${columns};
  ${name}_ids_t id;
  ${name}_ids_load(op, row, &id);
  const ulong number = (ulong)id - op->${name}_base;
  *position = (number - row) * ${columns} + i;
  return number < op->${name}_limit;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ulong position;
  *x = 0;
  return ${name}_find(op, i, &position) && ${name}_values_load(op, position, x);
}

INLINE uint ${name}_load_within_row(const Operands* op, ulong i, ${name}_t* x) {
  ulong position;
  UNROLLED for (uint k = 0; k < PACKET; ++k) x[k] = 0;
  return ${name}_find(op, i, &position) ? ${name}_values_load_packet(op, position, x) : 0;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) {
  ulong position;
  if (${name}_find(op, i, &position)) ${name}_values_prefetch(op, position);
}
#include "operands/rows.cl"
