#pragma once
// Each group reduces one chunk. Given a ticket, the last group to end also finishes the reduction.
#include "blocks/finish_reduce.cl"
#include "platform/atomics.cl"

KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global uint* ticket) {
  const Operands op = OPERANDS;
  local ReduceSpace space;

  Total total = no_total();
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    const uint present = term_load_tile(&op, start, end, x);
    total = absorb(total, x, present, start);
  }
  total = group_reduce(total, &space);
  if (local_id() == 0) totals[group_id()] = total;

#if NVIDIA
  local uint drawn;
  if (ticket != 0 && is_last_group(ticket, &drawn)) finish_totals(&op, totals, group_count(), &space);
#endif
}
