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

// See ScatterAdd::is_done.
INLINE bool has_been_done(const global uint* is_done) { return is_done != 0 && *is_done != 0; }

// A short cut for a launch that reports. As with RETURN_IF_IDLE, what follows must do nothing if the job is done.
#define RETURN_IF_DONE(op)                                                                       \
  if (NVIDIA && has_been_done(is_done)) {                                                        \
    if (get_global_id(0) == 0) report_bad_index(op, 0, REPORT_ARGUMENTS);                        \
    return;                                                                                      \
  }
