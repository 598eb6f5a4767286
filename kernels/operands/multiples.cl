// Element i is i * step: the offsets of a 2-D array's rows.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = i * op->${name}_step;
  return true;
}
#include "operands/computed.cl"
