#pragma once
// A bad index is described as the caller gave it, in the input `${name}`, whatever cells were made of it.
#include "faults/describe_fault.cl"

// `given` holds that input's size, the number of its bins, the first of them, and its cells for each index.
#define REPORT_PARAMETERS ulong4 given, uint fault_kind, const global Fault* earlier, global Fault* fault
#define REPORT_ARGUMENTS given, fault_kind, earlier, fault

// For one work-item. `bad_block` counts cells.
INLINE void report_bad_index(const Operands* op, uint bad_block, REPORT_PARAMETERS) {
  if (fault_kind == 0) return;
  if (bad_block != 0) bad_block = bad_block_of((ulong)~bad_block * FAULT_BLOCK / given.w);
  describe_fault(op, fault_kind, bad_block, given.x, given.y, given.z, earlier, fault);
}
