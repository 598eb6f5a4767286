// The lanes of an input of vectors, one after another.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  union {
    ${name}_vectors_t whole;
    ${name}_t lanes[${columns}];
  } vector;
  const bool present = ${name}_vectors_load(op, i / ${columns}, &vector.whole);
  *x = vector.lanes[0];
  UNROLLED for (uint lane = 1; lane < ${columns}; ++lane) {
    if (lane == i % ${columns}) *x = vector.lanes[lane];
  }
  return present;
}
#include "operands/computed.cl"
