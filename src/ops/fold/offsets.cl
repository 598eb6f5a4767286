// Cuts at offsets, the input `cut`. Bad offsets give wrong results and a fault, but never an access out of
// bounds.
#include "fold/job.cl"

INLINE ulong offset_at(const Operands* op, ulong s) {
  cut_t offset;
  cut_load(op, s, &offset);
  return offset;
}

// The first segment from `low` on that ends beyond position i, or else `high`.
INLINE ulong segment_of(const Operands* op, ulong i, ulong low, ulong high) {
  while (low < high) {
    const ulong middle = low + (high - low) / 2;
    const bool is_later = offset_at(op, middle + 1) <= i;
    low = is_later ? middle + 1 : low;
    high = is_later ? high : middle;
  }
  return low;
}

// See fold/survey_offsets.cl.
INLINE global uint* call_for_survey(const global ulong* firsts) { return (global uint*)firsts; }

INLINE Outline outline_of(const Operands* op, const Job* job, ulong start, ulong end) {
  const ulong open = clamp(offset_at(op, segment_of(op, end, 0, job->extent.slots)), start, end);
  return (Outline){open > start, open};
}

#if ON_CPU
// See fold/rows.cl.
INLINE void walk_chunk(const Operands* op, const Job* job, ulong i, ulong end, Stretch* carry) {
  const ulong last = job->extent.slots - 1;
  for (ulong s = 0; i < end; s = min(s + 1, last)) {
    // Steps that double pass any number of empty segments, and reach a chunk's first, in logarithmic time.
    ulong high = s;
    for (ulong step = 1; high < last && offset_at(op, high + 1) <= i; step *= 2) {
      s = high + 1;
      high = min(high + step, last);
    }
    s = segment_of(op, i, s, high);
    const ulong stop = offset_at(op, s + 1), until = clamp(stop, i + 1, end);
    if (!skip_if_settled(job, &carry->open, i, until)) {
      take_run(op, job, &carry->open, i, until);
      if (stop <= end) close_segment(op, job, &carry->open, until - 1, s);
    }
    i = until;
  }
}
#else
// The segments whose tails may lie in a tile. The tile has a task for each; but if empty ones make them
// more than its positions, it has a task for each position.
typedef struct {
  ulong first;
  ulong end;
  uint tasks;
} Span;

INLINE Span span_of(const Job* job, ulong start) {
  const uint shift = job->extent.first_shift;
  const ulong first = job->firsts[(start >> shift) + 1];
  const ulong end = max(job->firsts[(sub_sat(min(start + TILE, job->extent.n), 1ul) >> shift) + 2], first);
  return (Span){first, end, min(end - first, (ulong)TILE)};
}

// A work-item takes this many tasks at once, to keep several loads in flight.
#define BATCH (NVIDIA ? (IS_SCAN ? 8 : 4) : 1)
#define NO_TAIL UINT_MAX

// For the tasks from `task` on, a group's width apart: the segments, and where in the tile their tails are.
// Returns whether survey_offsets would find nothing to do among them.
INLINE bool locate_tails(const Operands* op, Span span, ulong start, uint task, ulong* segments, uint* tails) {
  const bool is_crowded = span.end - span.first > TILE;
  UNROLLED for (uint b = 0; b < BATCH; ++b) segments[b] = span.first + min(task + b * GROUP, span.tasks - 1);
  if (UNLIKELY(is_crowded)) {
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      segments[b] = segment_of(op, start + task + b * GROUP, span.first, span.end - 1);
    }
  }
  bool are_plain = !is_crowded;
  UNROLLED for (uint b = 0; b < BATCH; ++b) {
    const uint own = task + b * GROUP;
    // In the offsets' own width, in which a negative one is greater than any that may be the last.
    const cut_word begin = offset_at(op, segments[b]), stop = offset_at(op, segments[b] + 1);
    are_plain &= IS_SCAN ? begin <= stop : begin < stop;
    const cut_word tail = stop - 1 - (cut_word)start;
    const bool has_tail = (begin < stop) & (tail < TILE);
    tails[b] = has_tail & (own < span.tasks) & (!is_crowded | (tail == own)) ? tail : NO_TAIL;
  }
  return are_plain;
}

// A byte for each position, since atomics on the words of short segments would take turns.
#define MARK_WORDS ((ITEMS + 3) / 4)
typedef union __attribute__((aligned(16))) {
  uint words[GROUP][MARK_WORDS];
  uchar bytes[GROUP][4 * MARK_WORDS];
} Marks;

// See fold/rows.cl.
INLINE uint find_tails(const Operands* op, const Job* job, ulong start, local Marks* marks, uint* present) {
  const Span span = span_of(job, start);
  const uint line = PREFETCH_BYTES / sizeof(cut_t);
  ROLLED for (uint task = local_id() * line; NVIDIA && task < span.tasks; task += GROUP * line) {
    cut_prefetch(op, span.first + task);
  }
  UNROLLED for (uint w = 0; w < MARK_WORDS; ++w) marks->words[local_id()][w] = 0;
  local_barrier();
  bool are_plain = true;
  for (uint task = local_id(); task < span.tasks; task += BATCH * GROUP) {
    ulong segments[BATCH];
    uint tails[BATCH];
    are_plain &= locate_tails(op, span, start, task, segments, tails);
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      if (tails[b] != NO_TAIL) marks->bytes[tails[b] / ITEMS][tails[b] % ITEMS] = 1;
    }
  }
  if (NVIDIA && !REDOES && warp_any(!are_plain) && lane_id() == 0 && peek(call_for_survey(job->firsts)) == 0) {
    atomic_or(call_for_survey(job->firsts), 1);
  }
  local_barrier();
  uint tails = 0;
  // The product gathers the lowest bit of each byte.
  UNROLLED for (uint w = 0; w < MARK_WORDS; ++w) tails |= marks->words[local_id()][w] * 0x10204080 >> 28 << 4 * w;
  return tails;
}

#include "fold/tile.cl"

#if !IS_SCAN
INLINE void write_results(const Operands* op, const Job* job, ulong start, ulong slot, uint count,
                          const local TileSpace* space) {
  const Span span = span_of(job, start);
  for (uint task = local_id(); task < span.tasks; task += BATCH * GROUP) {
    ulong segments[BATCH];
    uint tails[BATCH];
    locate_tails(op, span, start, task, segments, tails);
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      if (tails[b] != NO_TAIL) result_store(op, segments[b], result_in_tile(space, tails[b]));
    }
  }
}
#endif
#endif
