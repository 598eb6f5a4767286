// Cuts into rows of one length. Without TAIL_WORDS, the input is scanned as a whole.
#include "fold/job.cl"

INLINE Outline outline_of(const Operands* op, const Job* job, ulong start, ulong end) {
  const ulong open = TAIL_WORDS != 0 ? max(end - end % job->extent.row_length, start) : start;
  return (Outline){open > start, open};
}

#if ON_CPU
// Goes on from `carry` through a chunk, and writes its results.
INLINE void walk_chunk(const Operands* op, const Job* job, ulong i, ulong end, Stretch* carry) {
  const ulong length = job->extent.row_length;
  for (ulong row = i < end ? i / length : 0; i < end; ++row) {
    const ulong stop = (row + 1) * length;
    if (!skip_if_settled(job, &carry->open, i, min(stop, end))) {
      take_run(op, job, &carry->open, i, min(stop, end));
      close_segment(op, job, &carry->open, stop - 1, row);
    }
    i = stop;
  }
}
#else
// What find_tails needs of local memory.
typedef uchar Marks;

// A bit for each tail in this work-item's run. It may take bits from `present`, and has a barrier.
INLINE uint find_tails(const Operands* op, const Job* job, ulong start, local Marks* marks, uint* present) {
  local_barrier();
  if (TAIL_WORDS == 0) return 0;
  const ulong length = job->extent.row_length, first = start + local_id() * ITEMS;
  const uint count = min(sub_sat(job->extent.n, first), (ulong)ITEMS);
  uint tails = 0;
  for (ulong k = length - 1 - first % length; k < count; k += length) tails |= 1u << k;
  return tails;
}

#include "fold/tile.cl"

#if !IS_SCAN
INLINE void write_results(const Operands* op, const Job* job, ulong start, ulong slot, uint tails,
                          const local TileSpace* space) {
  const ulong length = job->extent.row_length, end = min(start + TILE, job->extent.n);
  for (ulong row = start / length + local_id(); (row + 1) * length <= end; row += GROUP) {
    result_store(op, row, result_in_tile(space, (row + 1) * length - 1 - start));
  }
}
#endif
#endif
