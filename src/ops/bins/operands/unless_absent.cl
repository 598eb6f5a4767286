// The source, but all ones where the input `other` is absent.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_t x, ulong i) {
  ${name}_other_t unused;
  return ${name}_other_load(op, i, &unused) ? x : ~(${name}_t)0;
}
#include "operands/map.cl"
