// Checks the id list of a gather ahead of the operation, which can then treat its input as a pure function.
#include "faults/describe_fault.cl"

KERNEL check_ids(OPERAND_PARAMETERS, ulong n, ulong chunk, ulong limit, uint base, global uint* first_bad) {
  const Operands op = OPERANDS;
  const ulong end = chunk_end(group_id(), chunk, n);
  uint bad_block = 0;
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    index_t ids[ITEMS];
    const uint present = index_load_tile(&op, start, end, ids);
    uint bad = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) bad |= (uint)((ulong)ids[k] - base >= limit) << k;
    bad &= present;
    if (UNLIKELY(bad != 0)) bad_block = max(bad_block, bad_block_of(start + item_offset(lowest_bit(bad))));
  }
  if (bad_block != 0) atomic_max(first_bad, bad_block);
}

KERNEL report_ids(OPERAND_PARAMETERS, ulong n, ulong limit, uint base, global uint* first_bad,
                  uint kind, const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  if (local_id() != 0) return;
  describe_fault(&op, kind, *first_bad, n, limit, base, earlier, fault);
  *first_bad = 0;
}
