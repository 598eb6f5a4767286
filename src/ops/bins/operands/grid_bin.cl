// A bin of a grid, from its bins along the outer axes and along the inner one. All ones stands for none.
INLINE ${name}_t ${name}_combine(const Operands* op, ${name}_outer_t outer, ${name}_source_t inner) {
  const bool is_none = outer == ~(${name}_outer_t)0 || inner == ~(${name}_source_t)0;
  return is_none ? ~(${name}_t)0 : (${name}_t)outer * op->${name}_inner_bins + inner;
}

INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t inner, ulong i) {
  ${name}_outer_t outer;
  return ${name}_outer_load(op, i, &outer) ? ${name}_combine(op, outer, inner) : ~(${name}_t)0;
}
#include "operands/map.cl"
