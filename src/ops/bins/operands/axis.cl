// Where element i lies in an array of shape (outer, along, inner).
#include "operands/quotient.cl"

INLINE ulong4 ${name}_coordinates(const Operands* op, ulong i) {
  const ulong4 axis = op->${name}_axis;
  const ulong line = quotient(i, axis.x, axis.y, ${is_long});
  const ulong outer = ${has_outer} ? quotient(line, axis.z, axis.w, ${is_long}) : 0;
  return (ulong4)(outer, line - outer * axis.z, i - line * axis.x, 0);
}
