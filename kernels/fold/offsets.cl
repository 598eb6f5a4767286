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

typedef ulong Cursor;

INLINE Piece next_piece(const Operands* op, const Job* job, Cursor* segment, ulong i, ulong end) {
  // Steps that double pass any number of empty segments, and reach a chunk's first, in logarithmic time.
  const ulong last = job->slots - 1;
  ulong low = *segment;
  ulong high = low;
  for (ulong step = 1; high < last && offset_at(op, high + 1) <= i; step *= 2) {
    low = high + 1;
    high = min(high + step, last);
  }
  *segment = segment_of(op, i, low, high);
  const ulong stop = offset_at(op, *segment + 1);
  return (Piece){clamp(stop, i + 1, end), stop <= end, false};
}

INLINE void close_segment(const Operands* op, const Job* job, Cursor segment, ulong slot, ulong tail,
                          result_t y) {
  if (!IS_SCAN) result_store(op, segment, y);
}

// The segments whose tails may lie in a tile. The tile has a task for each; but if empty ones make them
// more than its positions, it has a task for each position.
typedef struct {
  ulong first;
  ulong end;
  uint tasks;
} Span;

INLINE Span span_of(const global ulong* firsts, ulong start) {
  const ulong first = firsts[start / TILE];
  const ulong end = max(firsts[start / TILE + 1], first);
  return (Span){first, end, min(end - first, (ulong)TILE)};
}

// Whether the task finds a tail, and if so of which segment and where in the tile.
INLINE bool find_tail(const Operands* op, Span span, ulong start, uint task, ulong* segment, uint* offset) {
  const bool is_crowded = span.end - span.first > TILE;
  *segment = span.first + task;
  if (UNLIKELY(is_crowded)) *segment = segment_of(op, start + task, span.first, span.end - 1);
  const ulong stop = offset_at(op, *segment + 1);
  const ulong tail = stop - 1 - start;
  *offset = tail;
  return offset_at(op, *segment) < stop && tail < TILE && (!is_crowded || tail == task);
}

// A bit for each of this work-item's items that is a tail. `marks` has a word for each work-item.
INLINE uint mark_tails(const Operands* op, Span span, ulong start, local uint* marks) {
  marks[local_id()] = 0;
  local_barrier();
  for (uint task = local_id(); task < span.tasks; task += GROUP) {
    ulong segment;
    uint offset;
    if (find_tail(op, span, start, task, &segment, &offset)) {
      const uint item = offset / (GROUP * PACKET) * PACKET + offset % PACKET;
      atomic_or(&marks[offset / PACKET % GROUP], 1u << item);
    }
  }
  local_barrier();
  return marks[local_id()];
}
