// The source, with the 0 that an absent element reads as in its place.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_source_load(op, i, x);
  return true;
}
#include "operands/computed.cl"
