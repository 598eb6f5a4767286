// 1 for each byte of the source that is not 0.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) { return x != 0; }
#include "operands/map.cl"
