// Ends a call in a graph. See src/launch/replay.hpp.
#include "faults/fault.cl"

KERNEL keep_fault(const global Fault* index, const global Fault* overflow, volatile global Fault* kept) {
  if (!is_fault(index) && !has_overflowed(overflow)) return;
  if (kept->kind != 0) return;
  const Fault found = is_fault(index) ? *index : overflow[OVERFLOW_SLOT];
  kept->is_signed = found.is_signed;
  kept->position = found.position;
  kept->value = found.value;
  kept->limit = found.limit;
  kept->base = found.base;
#ifdef CLTALLY_CUDA
  __asm__ volatile("membar.sys;" ::: "memory");
#endif
  kept->kind = found.kind;
}
