// The engine in which each work-item walks through a chunk: for CPUs, and for totals too big for a tile.

// What comes before a chunk. At first, entry c + 1 describes chunk c alone.
typedef struct {
  Total open;
  ulong tails;
} ChunkCarry;

INLINE void start_first_total(const Operands* op, Total* total) {
#if CUTS_NONE
  *total = initial_total(op);
#else
  start_total(total);
#endif
}

// Only the terms after the chunk's last tail are read.
KERNEL fold_chunks(FOLD_PARAMETERS, ulong chunk, const global ulong* firsts, global ChunkCarry* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  const ulong end = chunk_end(group_id(), chunk, n);
  ulong open = group_id() * chunk;
  ulong tails = 0;
  Cursor cursor = 0;
  for (ulong i = open; i < end;) {
    const Piece piece = next_piece(&op, &job, &cursor, i, end);
    i = piece.end;
    tails += piece.has_tail;
    if (piece.has_tail || piece.is_gap) open = i;
  }
  Total total;
  start_total(&total);
  for (ulong i = open; i < end; ++i) take_element(&op, &job, &total, i, false);
  save_total(&total, &carries[group_id() + 1].open);
  carries[group_id() + 1].tails = tails;
}

KERNEL carry_chunks(FOLD_PARAMETERS, uint folded, global ChunkCarry* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  Total total;
  start_first_total(&op, &total);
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

KERNEL emit_chunks(FOLD_PARAMETERS, ulong chunk, const global ulong* firsts,
                   const global ChunkCarry* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  Total total;
  ulong slot = 0;
  if (group_id() == 0) {
    start_first_total(&op, &total);
  } else {
    start_total(&total);
    append_total(&total, &carries[group_id()].open);
    slot = carries[group_id()].tails;
  }

  const ulong end = chunk_end(group_id(), chunk, n);
  Cursor cursor = 0;
  for (ulong i = group_id() * chunk; i < end;) {
    const Piece piece = next_piece(&op, &job, &cursor, i, end);
    if (piece.is_gap) {
      for (; IS_SCAN && i < piece.end; ++i) result_store(&op, i, current_result(&total, job.base));
      i = piece.end;
    }
    for (; i < piece.end; ++i) take_element(&op, &job, &total, i, IS_SCAN);
    if (piece.has_tail) {
      close_segment(&op, &job, cursor, slot++, i - 1, current_result(&total, job.base));
      start_total(&total);
    }
  }
#if COUNTS_TAILS
  if (end == n) needed_store(&op, 0, slot);
#endif
}
