// How a work-item goes down a strip of one result.
typedef total_t StripTotals;

// Returns whether this launch has work on it.
INLINE bool open_strip(const Operands* op, global Doubts* doubts, uint doubts_end, Strip strip, total_t* total) {
  total_clear(total);
  return is_wanted(doubts, doubts_end, strip.result);
}

// Returns a bit for each term that is present.
INLINE uint load_rows(const Operands* op, const Place* rows, uint count, term_t* x) {
  uint present = 0;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    present |= (uint)term_load(op, rows[row].in, x + row) << row;
    x[row] = row < count ? x[row] : (term_t)0;
  }
  return present & ~0u >> (32 - count);
}

#if STAGED
// A CPU adds only runs of neighbouring terms in vectors, so it copies others together first.
INLINE void stage_terms(const Operands* op, const Axes* axes, Strip strip, ulong i, ulong count) {
  const Axis run = axes->folded[0];
  const long ahead = FOLDED_RANK > 1 && run.length < 64 ? 4 * axes->folded[FOLDED_RANK > 1].step : 128 * run.step;
  for (ulong done = 0; done < count;) {
    const ulong end = FOLDED_RANK == 1 ? count : min(count, done + run.length - (i + done) % run.length);
    const global term_t* next = op->term_data + place_of_term(axes, strip.place, i + done).in;
#pragma unroll 4
    for (; done < end; ++done, next += run.step) {
      prefetch_line(next + ahead);
      strip.stage[done] = *next;
    }
  }
}
#endif

INLINE void add_band(const Operands* op, const Axes* axes, Strip strip, total_t* total) {
  for (ulong i = strip.start; i < strip.end;) {
#if STAGED
    const ulong count = min(strip.end - i, (ulong)STAGED);
    stage_terms(op, axes, strip, i, count);
    Operands staged = *op;
    staged.term_data = strip.stage;
    total_add_run(&staged, total, 0, count, i);
#elif ADDS_RUNS
    const ulong run = axes->folded[0].length;
    const ulong count = FOLDED_RANK == 1 ? strip.end - i : min(strip.end - i, run - i % run);
    const ulong first = place_of_term(axes, strip.place, i).in;
    total_add_run(op, total, first, first + count, i);
#else
    Place rows[ROWS];
    const uint count = find_rows(axes, strip, i, rows);
    term_t x[ROWS];
    const uint present = load_rows(op, rows, count, x);
    total_add_items(total, x, present, i, 1);
#endif
    i += count;
  }
}

INLINE void close_strip(const Operands* op, const Axes* axes, global Doubts* doubts, Strip strip,
                        const total_t* total, global total_t* band) {
  close_result(op, doubts, total, strip.result, strip.place.out, band);
}

#if IS_SCAN
// `earlier` is the totals through the band before, if there is one.
INLINE void scan_band(const Operands* op, const Axes* axes, global Doubts* doubts, Strip strip, total_t* total,
                      const global total_t* earlier, bool writes) {
  // With only one round, the compiler can leave out the totals before and after it.
  if (IS_SHORT) strip.start = 0;
  start_band(op, IS_SHORT ? 0 : earlier, strip.result, total);
  for (ulong i = strip.start; i < (IS_SHORT ? 1 : strip.end); i += ROWS) {
    Place rows[ROWS];
    const uint count = find_rows(axes, strip, i, rows);
    term_t x[ROWS];
    const uint present = load_rows(op, rows, count, x);
    const total_t before = *total;
    result_t y[ROWS];
    const bool is_sure = take_rows(total, x, present, count, y);
    if (UNLIKELY(!is_sure) && settle_rows(op, axes, doubts, before, strip.place, strip.result, i, count, writes)) continue;
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      // Finding the place again is cheaper than keeping it in registers.
      const Place place = FOLDED_RANK == 1 ? place_of_term(axes, rows[0], row) : rows[row];
      if (row < count && writes) result_store(op, place.out, y[row]);
    }
  }
}
#endif
