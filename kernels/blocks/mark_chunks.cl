#pragma once
// The first of a select's two passes: a bit for each position, and a count for each chunk. A long input
// goes in rounds of chunks, so that the bits take little memory.
#include "blocks/mark.cl"

#if ITEMS > 16
typedef uint Marks;
#elif ITEMS > 8
typedef ushort Marks;
#else
typedef uchar Marks;
#endif

INLINE ulong first_marks(ulong chunk) { return group_id() * (chunk / ITEMS) + local_id(); }

KERNEL mark_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, global Marks* marks,
                   global uint* counts, global Total* totals) {
  const Operands op = OPERANDS;
  local GroupScanSpace scan_space;
  const uint c = first_chunk + group_id();

  Total highest = no_total();
  uint count = 0;
  marks += first_marks(chunk);
  const ulong end = chunk_end(c, chunk, n);
  for (ulong start = c * chunk; start < end; start += TILE, marks += GROUP) {
    term_t x[ITEMS];
    const uint kept = mark_tile(&op, start, end, x, &highest);
    *marks = kept;
    count += popcount(kept);
  }
  uint group_total;
  group_exclusive_scan(count, &group_total, &scan_space);
  if (local_id() == 0) counts[c] = group_total;

#if WITH_ARGMAX
  local ReduceSpace reduce_space;
  highest = group_reduce(highest, &reduce_space);
  if (local_id() == 0) totals[c] = highest;
#endif
}
