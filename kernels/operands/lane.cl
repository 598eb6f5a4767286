// One lane of a vector. Which one is an argument, so that all lanes share a program.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  const union {
    ${name}_source_t whole;
    ${name}_t lanes[sizeof(${name}_source_t) / sizeof(${name}_t)];
  } vector = {x};
  ${name}_t chosen = 0;
  UNROLLED for (uint lane = 0; lane < sizeof(x) / sizeof(chosen); ++lane) {
    if (lane == op->${name}_lane) chosen = vector.lanes[lane];
  }
  return chosen;
}
#include "operands/map.cl"
