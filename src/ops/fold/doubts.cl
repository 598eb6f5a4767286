#pragma once
// What becomes of a result that its accumulator is not sure of. An integer total has overflowed, which is an
// error. An exact sum is noted in `doubts`, and a later launch, with REDOES, does it again in limbs.
//
// `doubts` is all zeros between calls. It has a bit for each result, or each chunk of a segmented input.
#include "faults/fault.cl"
#include "platform/atomics.cl"

typedef struct {
  // One past the last bit that is set, as far as MAX_DOUBT_END.
  uint end;
  uint arrivals;
} Doubts;

#define MAX_DOUBT_END 0x10000ul

// The bits follow the fields. A cast of the whole struct would mislead rusticl 22.3.
INLINE global uint* doubt_word(global Doubts* doubts, ulong k) { return &doubts->end + (2 + k / 32); }
INLINE bool is_in_doubt(global Doubts* doubts, ulong k) { return has_bit(peek(doubt_word(doubts, k)), k % 32); }
// `count` bits from the kth on, at most 32.
INLINE uint doubts_from(global Doubts* doubts, ulong k, uint count) {
  const ulong words = upsample(peek(doubt_word(doubts, k + count - 1)), peek(doubt_word(doubts, k)));
  return words >> k % 32 & UINT_MAX >> (32 - count);
}

INLINE void set_doubt(global Doubts* doubts, ulong k) { atomic_or(doubt_word(doubts, k), 1u << k % 32); }
INLINE void clear_doubt(global Doubts* doubts, ulong k) { atomic_and(doubt_word(doubts, k), ~(1u << k % 32)); }

INLINE void note_doubt(global Doubts* doubts, ulong k) {
#if CHECKS_OVERFLOW
  report_overflow((global Fault*)doubts);
#elif MAY_DOUBT
  if (is_in_doubt(doubts, k)) return;
  set_doubt(doubts, k);
  const uint end = min(k + 1, MAX_DOUBT_END);
  if (peek(&doubts->end) < end) atomic_max(&doubts->end, end);
#endif
}

// Gives every work-item `end`, and has a barrier. In a call's last launch, the last group to ask clears it.
INLINE uint read_doubts(global Doubts* doubts, bool is_last_launch, local uint* shared) {
  if (local_id() == 0) {
    const uint end = *shared = peek(&doubts->end);
    if (is_last_launch && end != 0 && atomic_inc(&doubts->arrivals) == group_count() - 1) {
      atomic_xchg(&doubts->arrivals, 0);
      atomic_xchg(&doubts->end, 0);
    }
  }
  local_barrier();
  return *shared;
}

// A scan in place leaves no terms to redo. So it is launched first without writing, and then again. If that
// has found any doubt, the second launch is idle and the limbs do everything.
#define TRIES_FIRST (IN_PLACE && MAY_DOUBT)

INLINE bool leaves_all_to_limbs(global Doubts* doubts, bool writes, local uint* shared) {
  return TRIES_FIRST && (read_doubts(doubts, false, shared) != 0) & writes;
}
