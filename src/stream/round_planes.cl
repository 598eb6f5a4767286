// From an accumulator's planes to its result. See src/stream/planes.hpp.
#include "faults/fault.cl"
#include "exact/flag_counts.cl"
#if RESULT_IS_FLOAT
#include "exact/rounder.cl"
#else
#include "exact/integer_total.cl"
#endif

KERNEL round_planes(OPERAND_PARAMETERS, ulong cells, ulong chunk, const global long* words, uint first,
                    uint end, global Fault* overflow) {
  const Operands op = OPERANDS;
  const ulong end_cell = chunk_end(group_id(), chunk, cells);
  for (ulong cell = group_id() * chunk + local_id(); cell < end_cell; cell += GROUP) {
    const long head = words != 0 ? words[cell] : 0;
#if RESULT_IS_FLOAT
    Rounder rounder = start_rounding();
    for (uint limb = first; limb < end; ++limb) feed(&rounder, limb, words[(1 + limb - first) * cells + cell]);
    *result_at(&op, cell) = head != 0 ? result_from_nonfinite(flags_of(head)) : rounded(rounder, end);
#else
    IntegerTotal total = INTEGER_TOTAL(head);
    for (uint limb = first; limb < end; ++limb) {
      total = add_totals(total, total_of_limb(limb, words[(1 + limb - first) * cells + cell]));
    }
    *result_at(&op, cell) = integer_result(total, overflow);
#endif
  }
}
