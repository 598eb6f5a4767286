#pragma once
// What the groups of a call's first stage tell those of its second. It is all zeros before and after a call.
#include "faults/fault.cl"
#include "platform/atomics.cl"

typedef struct {
  Status status;
  uint readers;
  // For groups that count their arrivals, or draw their work.
  uint ticket;
} SharedStatus;

// The groups of the second stage, and this one's number among them.
typedef struct {
  uint number;
  uint count;
} Readers;

INLINE Readers all_groups(void) { return (Readers){group_id(), group_count()}; }

// Each reader takes a copy, and the last of them clears it. Has a barrier within it.
INLINE Status take_status(global SharedStatus* shared, Readers readers, local Status* copy) {
  global uint* words = &shared->status.bad_block;
  // By its fields, because rusticl 22.3 loses what is written to it as words.
  if (local_id() == 0) *copy = (Status){peek(words), peek(words + 1), peek(words + 2), peek(words + 3)};
  local_barrier();
  if (local_id() == 0 && (readers.count == 1 || atomic_inc(&shared->readers) == readers.count - 1)) {
    UNROLLED for (uint k = 0; k < sizeof(SharedStatus) / sizeof(uint); ++k) atomic_and(words + k, 0);
  }
  return *copy;
}

// A call takes several stages IN_ONE_LAUNCH where it can, since a launch costs more than a short call's work.
// NVIDIA's GPUs start groups in order and run them to their end, so there a stage's groups come after those of
// the stage before, and wait for them.
#if NVIDIA
INLINE void arrive(global uint* ticket) {
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  if (local_id() != 0) return;
  device_fence();
  atomic_inc(ticket);
}

// Makes what `count` groups wrote before they arrived visible to this one.
INLINE void await_groups(global uint* ticket, uint count) {
  if (count == 0) return;
  if (local_id() == 0) {
    while (peek(ticket) < count) relax();
    device_fence();
  }
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}
#endif

// For two stages. Elsewhere a lone group takes both.
INLINE bool is_writer(uint writers) { return !NVIDIA || group_id() < writers; }

// A group that only writes gets a count of 0. Has a barrier within it.
INLINE Readers end_first_stage(global SharedStatus* shared, uint writers) {
#if NVIDIA
  if (is_writer(writers)) arrive(&shared->ticket);
  if (!is_writer(writers)) await_groups(&shared->ticket, writers);
  return (Readers){group_id() - writers, is_writer(writers) ? 0 : group_count() - writers};
#else
  if (GROUP > 1) barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  return (Readers){0, 1};
#endif
}
