// One value, given as its bits.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = op->${name}_value;
  return true;
}
#include "operands/computed.cl"
