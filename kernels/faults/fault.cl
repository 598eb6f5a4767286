#pragma once
// How a bad index gets from the work-item that meets it to the host.

// src/core/fault.hpp has the same layout. A kind of 0 means that all is well.
typedef struct {
  uint kind;
  uint is_signed;
  ulong position;
  long value;
  ulong limit;
  ulong base;
} Fault;

// What the groups of one launch tell the next launch. Each field starts at zero and only grows.
typedef struct {
  // The complement of the first block that holds a bad index. Blocks keep this within 32-bit atomics.
  uint bad_block;
  // The complement of the first limb that was added to, and one past the last.
  uint first_limb;
  uint end_limb;
  uint nonfinite;
} Status;

#define FAULT_BLOCK 256

INLINE uint bad_block_of(ulong position) { return ~(uint)(position / FAULT_BLOCK); }


#define FAULT_OVERFLOW 6
// The slots before this one may hold the call's result.
#define OVERFLOW_SLOT 5

// For the record of Call::overflow_record(). Any work-item of any launch of the call may report.
INLINE void report_overflow(global Fault* record) { atomic_xchg(&record[OVERFLOW_SLOT].kind, FAULT_OVERFLOW); }
// Whether an earlier launch has reported. This, and not is_fault, is the way to read that record.
INLINE bool has_overflowed(const global Fault* record) {
  return record != 0 && record[OVERFLOW_SLOT].kind != 0;
}

INLINE bool is_fault(const global Fault* fault) { return fault != 0 && fault->kind != 0; }
