// Twice the source, and 1 more where `partner` is absent.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  ${name}_partner_t unused;
  return 2 * (${name}_t)x + !${name}_partner_load(op, i, &unused);
}
#include "operands/map.cl"
