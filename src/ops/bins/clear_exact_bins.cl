// Empties the cltally_bins of header/counters.cl, which lie in the array `term`.
#include "exact/limbs.cl"
#include "header/within_library.cl"
#include "header/counters.cl"

KERNEL clear_bins(OPERAND_PARAMETERS, ulong count, uint limbs, ulong words, ulong chunk) {
  const Operands op = OPERANDS;
  global cltally_bins* bins = (global cltally_bins*)term_at(&op, 0);
  if (get_global_id(0) == 0) *bins = (cltally_bins){count, FIRST_LIMB, limbs, 0, 0, 0};
  const ulong end = chunk_end(group_id(), chunk, words);
  for (ulong w = group_id() * chunk + local_id(); w < end; w += GROUP) ((global uint*)(bins + 1))[w] = 0;
}
