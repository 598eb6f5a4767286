// The source replaces each element's coordinate along the axis. All ones stands for a bad index.
#include "bins/operands/axis.cl"

INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t index, ulong i) {
  const ulong4 at = ${name}_coordinates(op, i);
  const ulong number = (ulong)index - op->${name}_base;
  const ${name}_t bin = (at.x * op->${name}_limit + number) * op->${name}_axis.x + at.z;
  return number < op->${name}_limit ? bin : ~(${name}_t)0;
}
#include "operands/map.cl"
