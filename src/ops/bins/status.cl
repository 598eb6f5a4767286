#pragma once
// What the groups of a call's first stage tell those of its second. It is all zeros before and after a call.
#include "blocks/fault.cl"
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

// A short call takes both stages IN_ONE_LAUNCH, since a launch costs more than its work. NVIDIA's GPUs start
// groups in order and run them to their end, so there the readers come after the `writers`, and wait for
// them. Elsewhere a lone group takes both parts.
INLINE bool is_writer(uint writers) { return !NVIDIA || group_id() < writers; }

// Ends the first stage. A group that only writes gets a count of 0. Has barriers within it.
INLINE Readers end_first_stage(global SharedStatus* shared, uint writers) {
  if (GROUP > 1) barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#if NVIDIA
  const bool writes = group_id() < writers;
  if (local_id() == 0) {
    while (!writes && peek(&shared->ticket) != writers) relax();
    device_fence();
    if (writes) atomic_inc(&shared->ticket);
  }
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  return (Readers){group_id() - writers, writes ? 0 : group_count() - writers};
#else
  return (Readers){0, 1};
#endif
}
