// The engine in which no group waits for another. Each finds what its chunk passes on, and in a second launch
// goes through the chunk from what the earlier ones passed.
#if ON_CPU
typedef struct {
  StretchSpace scan;
} TileSpace;

INLINE void fold_chunk(const Operands* op, const Job* job, ulong start, ulong end, Stretch* stretch,
                       local TileSpace* space) {
  total_add_run(op, &stretch->open, start, end, 0);
}

INLINE void emit_chunk(const Operands* op, const Job* job, ulong start, ulong end, Stretch* carry,
                       local TileSpace* space) {
  walk_chunk(op, job, start, end, carry);
  end_streaming();
  for (ulong i = start; REDOES && i < end; i += 32) {
    if (is_in_doubt(job->doubts, fine_bit(job, i))) clear_doubt(job->doubts, fine_bit(job, i));
  }
}
#else
INLINE void fold_chunk(const Operands* op, const Job* job, ulong start, ulong end, Stretch* stretch,
                       local TileSpace* space) {
  Run run;
#if COMMUTES && !CUT_BY_KEYS
  // There is no tail from `start` on, so any order will do.
  clear_stretch(&run.before);
  for (ulong first = start < end ? start / TILE * TILE : end; first < end; first += TILE) {
    term_t x[ITEMS];
    uint present = term_load_tile(op, first, end, x);
    UNROLLED for (uint k = 0; k < ITEMS && TAIL_WORDS != 0 && first < start; ++k) {
      const bool is_early = item_offset(k) < (uint)(start - first);
      x[k] = is_early ? 0 : x[k];
      present &= ~((uint)is_early << k);
    }
    total_add_items(&run.before.open, x, present, 0, 0);
  }
  Stretch all;
  scan_stretches(&run.before, &all, &space->scan);
  append_stretch(stretch, &all);
#else
  for (start = start < end ? start / TILE * TILE : end; start < end; start += TILE) {
    Stretch own;
    term_prefetch_tile(op, start + TILE, end);
    begin_tile(op, job, start, &run, &own, space);
    append_stretch(stretch, &own);
    local_barrier();
  }
#endif
}

INLINE void emit_chunk(const Operands* op, const Job* job, ulong start, ulong end, Stretch* carry,
                       local TileSpace* space) {
  for (; start < end; start += TILE) {
    Run run;
    Stretch own;
    local_barrier();
    begin_tile(op, job, start, &run, &own, space);
    term_prefetch_tile(op, start + TILE, end);
    end_tile(op, job, start, &run, carry, own.tails, space);
    append_stretch(carry, &own);
  }
}
#endif

// For every chunk but the last. Only the terms after its last tail are read, where that is known.
KERNEL fold_chunks(JOB_PARAMETERS, ulong chunk, global Stretch* stretches) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  local TileSpace space;
  local uint shared;
  const uint doubts_end = REDOES ? read_doubts(doubts, false, &shared) : 0;
  const bool is_needed = !REDOES || (IN_PLACE ? doubts_end != 0 : group_id() + 1 < doubts_end);
  RETURN_IF_IDLE(!is_needed);

  const ulong start = group_id() * chunk, end = is_needed ? start + chunk : start;
  const Outline outline = outline_of(&op, &job, start, end);
  Stretch stretch;
  clear_stretch(&stretch);
  stretch.tails = outline.tails;
  fold_chunk(&op, &job, outline.open, end, &stretch, &space);
  if (local_id() == 0) stretches[group_id()] = stretch;
}

KERNEL emit_chunks(JOB_PARAMETERS, ulong chunk, const global Stretch* stretches) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  local TileSpace space;
  local uint shared[2];
  const uint c = group_id();
#if REDOES
  if (local_id() == 0 && (shared[1] = is_in_doubt(doubts, c))) clear_doubt(doubts, c);
  const bool has_doubts = read_doubts(doubts, true, shared) != 0;
  bool has_work = IN_PLACE ? has_doubts : shared[1];
#else
  bool has_work = !leaves_all_to_limbs(doubts, writes, shared);
#endif
  has_work = has_work && (REDOES || IS_SCAN || c + 1 == group_count() || stretches[c].tails != 0);
  RETURN_IF_IDLE(!has_work);

  const uint share = (c + GROUP - 1) / GROUP;
  Stretch own, earlier, carry;
  clear_stretch(&own);
  for (uint k = local_id() * share; has_work && k < min((local_id() + 1) * share, c); ++k) {
    const Stretch later = stretches[k];
    append_stretch(&own, &later);
  }
  scan_stretches(&own, &earlier, &space.scan);
  start_total(&op, &carry.open);
  carry.tails = 0;
  append_stretch(&carry, &earlier);

  emit_chunk(&op, &job, c * chunk, has_work ? chunk_end(c, chunk, extent.n) : 0, &carry, &space);
#if COUNTS_TAILS && !REDOES
  if (c + 1 == group_count() && local_id() == 0) needed_store(&op, 0, carry.tails);
#endif
}
