// The pass over the offsets that comes first. It checks them, gives each empty segment its result, and
// finds each tile's first segment.
#include "blocks/fault.cl"

// What offset s may be: from `low` to `high`.
INLINE bool is_in_order(const Operands* op, ulong s, ulong n, ulong segments, ulong* low, ulong* high) {
  *low = s == 0 ? 0 : (s == segments ? n : offset_at(op, s - 1));
  *high = s == 0 ? 0 : n;
  return *low <= offset_at(op, s) && offset_at(op, s) <= *high;
}

// It looks at `checked` offsets. Without `statuses` they are known to be good.
KERNEL survey_offsets(OPERAND_PARAMETERS, ulong n, ulong segments, ulong checked, ulong chunk, ulong tiles,
                      global ulong* firsts, global Status* statuses, uint turn) {
  const Operands op = OPERANDS;
  uint bad_block = 0;
  const ulong end = chunk_end(group_id(), chunk, checked);
  for (ulong s = group_id() * chunk + local_id(); s < end; s += GROUP) {
    ulong low, high;
    if (UNLIKELY(!is_in_order(&op, s, n, segments, &low, &high))) bad_block = max(bad_block, bad_block_of(s));
    if (!IS_SCAN && s > 0 && offset_at(&op, s - 1) == offset_at(&op, s)) {
      result_store(&op, s - 1, result_of(no_total(), UNIT_PLACE));
    }
  }
  if (bad_block != 0 && statuses != 0) atomic_max(&statuses[turn].bad_block, bad_block);

  for (ulong tile = get_global_id(0); tile <= tiles && firsts != 0; tile += get_global_size(0)) {
    firsts[tile] = segment_of(&op, tile * TILE, 0, segments);
  }
}

KERNEL report_offsets(OPERAND_PARAMETERS, uint kind, ulong n, ulong segments, global Status* statuses,
                      uint turn, const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  if (local_id() != 0) return;
  Fault found = {0, CUT_IS_SIGNED, 0, 0, 0, 0};
  const uint bad_block = statuses[turn].bad_block;
  if (is_fault(earlier)) found = *earlier;
  for (ulong s = (ulong)~bad_block * FAULT_BLOCK; bad_block != 0 && s <= segments && found.kind == 0; ++s) {
    ulong low, high;
    if (!is_in_order(&op, s, n, segments, &low, &high)) {
      found = (Fault){kind, CUT_IS_SIGNED, s, offset_at(&op, s), high - low + 1, low};
    }
  }
  *fault = found;
  clear_other_status(statuses, turn);
}
