// The input `picked` replaces each element's coordinate along the axis, in an array with `length` places on
// it. Unless the position is to be `whole`, it is that coordinate alone.
#include "bins/operands/axis.cl"

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  const ulong4 at = ${name}_coordinates(op, i);
  ${name}_picked_t along;
  const bool present = ${name}_picked_load(op, at.y, &along);
  *x = ${whole} ? (at.x * op->${name}_length + along) * op->${name}_axis.x + at.z : along;
  return present;
}
#include "operands/computed.cl"
