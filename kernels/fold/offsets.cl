// Cuts at offsets, the input `cut`. There are job->slots segments. Bad offsets give wrong results and a
// fault, but never an access out of bounds.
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

INLINE Outline outline_of(const Operands* op, const Job* job, ulong start, ulong end) {
  const ulong open = clamp(offset_at(op, segment_of(op, end, 0, job->slots)), start, end);
  return (Outline){open > start, open};
}

// See fold/whole.cl.
INLINE ulong walk_chunk(const Operands* op, const Job* job, ulong i, ulong end, Total* total, ulong slot) {
  const ulong last = job->slots - 1;
  for (ulong s = 0; i < end; s = min(s + 1, last)) {
    // Steps that double pass any number of empty segments, and reach a chunk's first, in logarithmic time.
    ulong high = s;
    for (ulong step = 1; high < last && offset_at(op, high + 1) <= i; step *= 2) {
      s = high + 1;
      high = min(high + step, last);
    }
    s = segment_of(op, i, s, high);
    const ulong stop = offset_at(op, s + 1);
    for (const ulong until = clamp(stop, i + 1, end); i < until; ++i) {
      take_element(op, job, total, i, IS_SCAN);
    }
    if (stop <= end) {
      if (!IS_SCAN) result_store(op, s, current_result(total, job->base));
      start_total(total);
    }
  }
  return slot;
}

// The segments whose tails may lie in a tile. The tile has a task for each; but if empty ones make them
// more than its positions, it has a task for each position.
typedef struct {
  ulong first;
  ulong end;
  uint tasks;
} Span;

// `firsts` has each tile's first segment. See fold/survey_offsets.cl.
INLINE Span span_of(const global ulong* firsts, ulong start) {
  const ulong first = firsts[start / TILE];
  const ulong end = max(firsts[start / TILE + 1], first);
  return (Span){first, end, min(end - first, (ulong)TILE)};
}

// A work-item takes this many tasks at once, to keep several loads in flight.
#define BATCH (NVIDIA ? 4 : 1)
#define NO_TAIL UINT_MAX

// For the tasks from `task` on, a group's width apart: the segments, and where in the tile their tails are.
INLINE void find_tails(const Operands* op, Span span, ulong start, uint task, ulong* segments, uint* tails) {
  const bool is_crowded = span.end - span.first > TILE;
  UNROLLED for (uint b = 0; b < BATCH; ++b) segments[b] = span.first + min(task + b * GROUP, span.tasks - 1);
  if (UNLIKELY(is_crowded)) {
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      segments[b] = segment_of(op, start + task + b * GROUP, span.first, span.end - 1);
    }
  }
  UNROLLED for (uint b = 0; b < BATCH; ++b) {
    const uint own = task + b * GROUP;
    const ulong stop = offset_at(op, segments[b] + 1);
    const ulong tail = stop - 1 - start;
    const bool has_tail = (offset_at(op, segments[b]) < stop) & (tail < TILE);
    tails[b] = has_tail & (own < span.tasks) & (!is_crowded | (tail == own)) ? tail : NO_TAIL;
  }
}

// A bit for each of this work-item's items that is a tail. `marks` has a word for each work-item.
INLINE uint mark_tails(const Operands* op, Span span, ulong start, local uint* marks) {
  marks[local_id()] = 0;
  local_barrier();
  for (uint task = local_id(); task < span.tasks; task += BATCH * GROUP) {
    ulong segments[BATCH];
    uint tails[BATCH];
    find_tails(op, span, start, task, segments, tails);
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      const uint item = tails[b] / (GROUP * PACKET) * PACKET + tails[b] % PACKET;
      if (tails[b] != NO_TAIL) atomic_or(&marks[tails[b] / PACKET % GROUP], 1u << item);
    }
  }
  local_barrier();
  return marks[local_id()];
}
