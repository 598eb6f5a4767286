// The engine for any GPU: each group folds a chunk, one group scans those totals, and each group goes
// through its chunk again. No group waits for another. A reduction of the whole ends after the second step.
#include "fold/tile.cl"

// Entry c + 1 of `carries` gets the total of chunk c.
KERNEL fold_chunks(FOLD_PARAMETERS, ulong chunk, const global ulong* firsts, global Prefix* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  local FoldSpace space;
  Prefix total = no_prefix();
  const ulong end = job.idle ? 0 : chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    Items items;
    term_prefetch_tile(&op, start + TILE, end);
    total = extend(total, begin_tile(&op, &job, start, firsts, &items, &space));
  }
  if (local_id() == 0) carries[group_id() + 1] = total;
}

// Entry c becomes all that precedes chunk c.
KERNEL carry_chunks(FOLD_PARAMETERS, uint folded, global Prefix* carries) {
  const Operands op = OPERANDS;
  local GroupScanSpace space;
  Prefix carry = first_prefix(&op);
  for (uint first = 1; first <= folded; first += GROUP) {
    const uint c = first + local_id();
    Prefix own = no_prefix();
    if (c <= folded) own = carries[c];
    Prefix total;
    const Prefix earlier = group_exclusive_scan(own, &total, &space);
    if (c <= folded) carries[c] = extend(carry, extend(earlier, own));
    carry = extend(carry, total);
    local_barrier();
  }
  if (CUTS_NONE && !IS_SCAN && local_id() == 0) result_store(&op, 0, result_of(total_in(carry), ANY_BASE));
}

#if IS_SCAN || STAGES
// Each group goes through its chunk from its carry, and writes its results.
KERNEL emit_chunks(FOLD_PARAMETERS, ulong chunk, const global ulong* firsts, const global Prefix* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  local FoldSpace space;
  Prefix carry = first_prefix(&op);
  if (group_id() != 0) carry = carries[group_id()];
  const ulong end = job.idle ? 0 : chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    Items items;
    const Prefix own = begin_tile(&op, &job, start, firsts, &items, &space);
#if STAGES
    stage_results(&job, &items, &space);
    local_barrier();
#endif
    end_tile(&op, &job, start, &items, carry, own, &space);
    if (STAGES) local_barrier();
    carry = extend(carry, own);
  }
#if COUNTS_TAILS
  if (!job.idle && end == n && local_id() == 0) needed_store(&op, 0, tails_in(carry));
#endif
}
#endif
