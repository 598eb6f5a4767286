// Its source has the low 16 bits of a position that shares its other bits with i.
INLINE ${name}_t ${name}_apply(const Operands* op, ushort low, ulong i) { return (i >> 16 << 16) | low; }
#include "operands/map.cl"
