// Each work-item adds a chunk of the input into slots of its own, one for each bin. Then they share out the bins,
// and finish them.
#include "bins/cpu/blocks.cl"

INLINE void add_chunk(const Operands* op, Terms terms, ulong begin, ulong end, Slots slots) {
  open_slots(slots);
  slots.head->residue_end = begin;
  for (ulong start = begin; start < end; start += BLOCK) {
    const ulong count = min(end - start, (ulong)BLOCK);
    prefetch_block(op, terms, start);
    Block block;
    if (UNLIKELY(load_block(op, terms, start, count, &block))) note_bad_index(slots, start);
    prefetch_slots(slots, totals_in(slots), sizeof(Total), block.bins, count);
    add_block(slots, &block, count);
  }
}

KERNEL add_directly(OPERAND_PARAMETERS, DIRECT_PARAMETERS, ulong chunk) {
  const Operands op = OPERANDS;
  const Owners owners = OWNERS;
  if (stages & FIRST_STAGE) {
    const Terms terms = {n, all_bins, base, all_bins};
    add_chunk(&op, terms, group_id() * chunk, chunk_end(group_id(), chunk, n), slots_of(owners, group_id()));
  }
  if (!(stages & SECOND_STAGE)) return;
  const Output output = start_second_stage(&op, owners, add, overflow, REPORT_ARGUMENTS);
  const ulong share = (all_bins / BLOCK / group_count() + 1) * BLOCK;
  const ulong end = output.is_left_alone ? 0 : chunk_end(group_id(), share, all_bins);
  for (ulong first = group_id() * share; first < end; first += BLOCK) {
    finish_block(&op, owners, (Picked){.first = first, .count = min(end - first, (ulong)BLOCK)}, 0, output, rule);
  }
}
