// 1 where the bits of the input `keys` differ from those before them.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_keys_t own, previous;
  ${name}_keys_load(op, i, &own);
  ${name}_keys_load(op, sub_sat(i, 1ul), &previous);
  *x = i == 0 || own != previous;
  return true;
}
#include "operands/computed.cl"
