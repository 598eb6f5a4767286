// Every element is 1: the weights of a count.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = 1;
  return true;
}
#include "operands/computed.cl"
