// An array of structs that are smaller than the vectors they travel in.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = ${name}_encode(op->${name}_data[i]);
  return true;
}
#include "operands/computed.cl"
