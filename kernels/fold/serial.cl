#pragma once
// The engine in which each work-item walks through a chunk: for CPUs, and for totals too big for a tile.
#include "cpu/fold_runs.cl"

// What comes before a chunk. At first, entry c + 1 describes chunk c alone.
typedef struct {
  Total open;
  ulong tails;
} ChunkCarry;

// Only the terms after the chunk's last tail are read. Without cuts all are, so a scan writes its first
// chunk here rather than read it twice.
KERNEL fold_chunks(FOLD_PARAMETERS, ulong chunk, const global ulong* firsts, global ChunkCarry* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  const ulong end = chunk_end(group_id(), chunk, n);
  const Outline outline = outline_of(&op, &job, group_id() * chunk, end);
  Total total;
  start_total(&total);
  ulong i = outline.open;
#if CUTS_NONE
  if (group_id() == 0) total = initial_total(&op);
  if (IS_SCAN && group_id() == 0) {
    walk_chunk(&op, &job, 0, end, &total, 0);
    i = end;
  }
#endif
  take_elements(&op, &job, &total, i, end);
  save_total(&total, &carries[group_id() + 1].open);
  carries[group_id() + 1].tails = outline.tails;
}

// One work-item makes entry c all that precedes chunk c.
KERNEL carry_chunks(FOLD_PARAMETERS, uint folded, global ChunkCarry* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  Total total;
  start_total(&total);
  ulong tails = 0;
  for (uint c = 1; c <= folded; ++c) {
    if (carries[c].tails != 0) start_total(&total);
    append_total(&total, &carries[c].open);
    tails += carries[c].tails;
    save_total(&total, &carries[c].open);
    carries[c].tails = tails;
  }
  if (CUTS_NONE && !IS_SCAN) result_store(&op, 0, current_result(&total, job.base));
}

// Goes through chunk c from its carry, and writes its results.
INLINE void emit_chunk(const Operands* op, const Job* job, uint c, ulong chunk,
                       const global ChunkCarry* carries) {
  Total total;
  start_total(&total);
  if (c != 0) append_total(&total, &carries[c].open);
  const ulong end = chunk_end(c, chunk, job->n);
  ulong slot = c != 0 ? carries[c].tails : 0;
#if REDUCES_RUNS
  slot = reduce_runs(op, job, c * chunk, end, &total, slot);
#else
  slot = walk_chunk(op, job, c * chunk, end, &total, slot);
#endif
#if COUNTS_TAILS
  if (end == job->n) needed_store(op, 0, slot);
#endif
}

KERNEL emit_chunks(FOLD_PARAMETERS, ulong chunk, const global ulong* firsts,
                   const global ChunkCarry* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (!job.idle) emit_chunk(&op, &job, group_id() + CUTS_NONE, chunk, carries);
}
