// Element i is i.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = i;
  return true;
}
#include "operands/computed.cl"
