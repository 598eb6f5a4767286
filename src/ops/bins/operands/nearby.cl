// The element of `values` whose position has the low 16 bits in `source`, and shares the others with i.
INLINE ${name}_t ${name}_apply(const Operands* op, ushort low, ulong i) {
  const ulong position = (i >> 16 << 16) | low;
  ${name}_t x = 0;
  if (position < op->${name}_limit) ${name}_values_load(op, position, &x);
  return x;
}
#include "operands/map.cl"
