INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  return ${name}_encode(${name}_expression(${arguments}));
}
#include "operands/map.cl"
