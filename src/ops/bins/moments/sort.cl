// The rest of a counting sort into bins in their own order, after rank_rows of rows/group.cl and a scan of its
// counts. Entries beyond those of the last bin get a position that no term has, and join that bin.
KERNEL place_ranked(OPERAND_PARAMETERS, ulong n, ulong bins, const global uint2* ranks, const global uint* offsets,
                    global uint* order) {
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const ulong i = (ulong)group_id() * TILE + item_offset(k);
    if (i >= n) continue;
    const uint2 own = ranks[i];
    if (own.x != NO_SLOT) order[offsets[own.x] + own.y] = i;
    if (i >= offsets[bins]) order[i] = UINT_MAX;
  }
}

KERNEL close_ranks(OPERAND_PARAMETERS, ulong n, ulong bins, global Counts* counts, global uint* offsets,
                   REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  global uint* of_slot = counts->of_slot;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const ulong bin = (ulong)group_id() * TILE + item_offset(k);
    if (bin < bins) of_slot[bin] = 0;
  }
  if (get_global_id(0) != 0) return;
  offsets[bins] = n;
  report_bad_index(&op, counts->bad_block, REPORT_ARGUMENTS);
  counts->bad_block = 0;
}
