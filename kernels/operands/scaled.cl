// Each row of the source times its coefficient.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  return ${name}_encode(${name}_source_decode(x) * op->${name}_coefficients[i / ${columns}]);
}
#include "operands/map.cl"
