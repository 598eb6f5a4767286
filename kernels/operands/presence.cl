// 1 for each element of the source that is present.
INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) { return 1; }
#include "operands/map.cl"
