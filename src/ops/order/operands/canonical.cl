// Floats with +0 for either zero, and the standard quiet NaN for any.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  const ${name}_t size = (${name}_t)(x << 1) >> 1;
  return size > ${infinity}ul ? ${nan}ul : (size == 0 ? 0 : x);
}
#include "operands/map.cl"
