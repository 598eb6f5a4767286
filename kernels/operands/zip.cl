// An expression over the elements that several inputs have at one position.
#include "operands/zipped_parts.cl"
#define ${NAME}_PARTS(DO) ${parts}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return ${name}_source_id(op, i); }
INLINE void ${name}_prefetch(const Operands* op, ulong i) { ${NAME}_PARTS(PREFETCH_ZIPPED) }

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  const uint k = 0;
  bool present = true;
  ${NAME}_PARTS(DECLARE_ZIPPED)
  ${NAME}_PARTS(LOAD_ZIPPED)
  *y = 0;
  if (present) *y = ${name}_encode(${name}_expression(${arguments}));
  return present;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong first, ${name}_t* y) {
  uint present = WHOLE_PACKET;
  ${NAME}_PARTS(DECLARE_ZIPPED)
  ${NAME}_PARTS(LOAD_ZIPPED_PACKET)
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    const ulong i = first + k;
    y[k] = 0;
    if (has_bit(present, k)) y[k] = ${name}_encode(${name}_expression(${arguments}));
  }
  return present;
}
