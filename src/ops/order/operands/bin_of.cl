// The bin, from 0, of each element of `partner`. It is absent where that is, or where the index is bad.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ${name}_source_t index;
  ${name}_partner_t unused;
  const bool present = ${name}_source_load(op, i, &index) && ${name}_partner_load(op, i, &unused);
  const ulong number = (ulong)index - op->${name}_base;
  const bool is_good = present && number < op->${name}_limit;
  *x = is_good ? number : 0;
  return is_good;
}
#include "operands/computed.cl"
