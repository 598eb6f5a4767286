// The source itself, with the functions that take a number apart, which only whole inputs otherwise have.
#if ${is_float}
#include "types/float.cl"
#else
#include "types/integer.cl"
#endif

INLINE ${name}_t ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) { return x; }
#include "operands/map.cl"
