#pragma once
// The first of a select's two passes: a bit for each position, and a count for each chunk. A long input
// goes in rounds of chunks, so that the bits take little memory.
#include "select/mark.cl"
#include "platform/atomics.cl"

#if ITEMS > 16
typedef uint Marks;
#elif ITEMS > 8
typedef ushort Marks;
#else
typedef uchar Marks;
#endif

INLINE ulong first_marks(ulong chunk) { return group_id() * (chunk / ITEMS) + local_id(); }

// How many elements the chunks before `c` keep.
INLINE ulong kept_before(const global uint* counts, uint c, local long* sum) {
  if (local_id() == 0) *sum = 0;
  local_barrier();
  long share = 0;
  for (uint k = local_id(); k < c; k += GROUP) share += counts[k];
  if (share != 0) add_to_local(sum, share);
  local_barrier();
  return *sum;
}

KERNEL mark_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, uint first_chunk, global Marks* marks,
                   global uint* counts, uint keeps_rest, global total_t* totals) {
  const Operands op = OPERANDS;
  local GroupScanSpace scan_space;
  const uint c = first_chunk + group_id();

  total_t highest = no_highest();
  uint count = 0;
  marks += first_marks(chunk);
  const ulong end = chunk_end(c, chunk, n);
  for (ulong start = c * chunk; start < end; start += TILE, marks += GROUP) {
    term_t x[ITEMS];
    const uint present = term_load_tile(&op, start, end, x);
    const uint kept = mark_tile(&op, start, x, present, &highest) ^ (keeps_rest ? present : 0);
    *marks = kept;
    count += popcount(kept);
  }
  uint group_total;
  group_exclusive_scan(count, &group_total, &scan_space);
  if (local_id() == 0) counts[c] = group_total;

#if WITH_ARGMAX
  local TeamSpace team_space;
  leave_highest(highest, totals + c, &team_space);
#endif
}
