// The row of each position in the source. See order/rows.cl.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t position, ulong i) {
  const ${name}_source_t inner = op->${name}_inner, span = op->${name}_span;
  return position / span * inner + position % inner;
}
#include "operands/map.cl"
