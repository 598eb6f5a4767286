#pragma once
// A run's length is first written as far as the end of the piece of input that it starts in. The rest of
// it spills into later pieces, and is added once all have been written.
#include "platform/atomics.cl"

typedef struct {
  // How many runs start before this piece. The last of them has `length` more elements here.
  ulong runs_before;
  ulong length;
} Spill;

KERNEL add_spills(OPERAND_PARAMETERS, ulong pieces, const global Spill* spills, ulong capacity) {
  const Operands op = OPERANDS;
  const ulong piece = (ulong)group_id() * GROUP + local_id();
  if (piece >= pieces) return;
  const Spill spill = spills[piece];
  if (spill.length == 0 || spill.runs_before > capacity) return;
#if LENGTHS_SIZE == 8
  add_to_global((global long*)lengths_at(&op, spill.runs_before - 1), spill.length);
#else
  atomic_add(lengths_at(&op, spill.runs_before - 1), (lengths_t)spill.length);
#endif
}
