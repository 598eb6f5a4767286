// Whether an index and the next lie in the same block of 1024.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = op->${name}_index[i] / 1024 == op->${name}_index[i + 1] / 1024;
  return true;
}
#include "operands/computed.cl"
