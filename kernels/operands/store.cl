// An output, with the way to write one element that operands/struct_output.cl shares.
#include "operands/output.cl"

INLINE void ${name}_store(const Operands* op, ulong i, ${name}_t y) { *${name}_at(op, i) = y; }
