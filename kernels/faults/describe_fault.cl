#pragma once
// For the indices in the input `${name}`.
#include "faults/fault.cl"

// For one work-item. An earlier call's fault comes first, since it may be the cause of this one.
INLINE void describe_fault(const Operands* op, uint kind, uint bad_block, ulong n, ulong limit, uint base,
                           const global Fault* earlier, global Fault* fault) {
  Fault found = {0, ${NAME}_IS_SIGNED, 0, 0, limit, base};
  if (is_fault(earlier)) {
    found = *earlier;
  } else if (bad_block != 0) {
    for (ulong i = (ulong)~bad_block * FAULT_BLOCK; i < n && found.kind == 0; ++i) {
      ${name}_t index;
      if (${name}_load(op, i, &index) && (ulong)index - base >= limit) {
        found.kind = kind;
        found.position = i;
        found.value = index;
      }
    }
  }
  *fault = found;
}
