#pragma once
// How totals reach the array called `result`.
#include "faults/fault.cl"

typedef struct {
  uint adds;
  // A table that is added to stays as it is after a bad index.
  uint is_left_alone;
  // Null if integers wrap.
  global Fault* overflow;
} Output;

// For a launch that comes after the indices were checked.
INLINE Output checked_output(uint add, global Fault* overflow, const global Fault* fault) {
  return (Output){add, add && is_fault(fault), overflow};
}

// For the launch that learns of a bad index from `status`. Its first work-item must report that.
INLINE Output output_after(Status status, uint add, global Fault* overflow, uint fault_kind,
                           const global Fault* earlier) {
  return (Output){add, add && ((fault_kind != 0 && status.bad_block != 0) || is_fault(earlier)), overflow};
}

INLINE result_t existing_at(const Operands* op, Output output, ulong cell) {
  return output.adds ? *result_at(op, cell) : 0;
}

// A table's NaNs and negative zeros keep their bits, so it makes no difference whether an empty bin is
// visited.
INLINE result_t updated(result_t existing, result_t total) {
#if RESULT_IS_FLOAT
  if ((existing == RESULT_SIGN && total == 0) || result_unsigned(existing) > RESULT_INFINITY) return existing;
#endif
  return total;
}

INLINE void write_total(const Operands* op, Output output, ulong cell, result_t existing, result_t total) {
  if (!output.is_left_alone) *result_at(op, cell) = updated(existing, total);
}
