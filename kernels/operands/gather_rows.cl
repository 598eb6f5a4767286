// Like operands/gather.cl, but each id picks a row of values.
#include "operands/quotient.cl"

INLINE uint ${name}_load_in_row(const Operands* op, ulong row, ulong column, uint count, ${name}_t* x) {
  ${name}_ids_t id;
  ${name}_ids_load(op, row, &id);
  const ulong number = (ulong)id - op->${name}_base;
  const ulong position = number * op->${name}_columns + column;
  UNROLLED for (uint k = 0; k < count; ++k) x[k] = 0;
  if (number >= op->${name}_limit) return 0;
  if (count == PACKET) return ${name}_values_load_packet(op, position, x);
  uint present = 0;
  UNROLLED for (uint k = 0; k < count; ++k) present |= (uint)${name}_values_load(op, position + k, x + k)
                                                       << k;
  return present;
}

INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
#include "operands/rows.cl"
