// One value, which is absent unless the user gave it.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  *x = ${name}_encode(op->${name}_value);
  return op->${name}_is_given;
}
#include "operands/computed.cl"
