// The products of two inputs of 64-bit integers, each as two words, the lower first.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t a, b;
  const bool present = ${name}_source_load(op, i, &a) & ${name}_other1_load(op, i, &b);
  *y = present ? (${name}_t)((ulong)a * b, mul_hi(a, b)) : (${name}_t)0;
  return present;
}
#include "operands/computed.cl"
