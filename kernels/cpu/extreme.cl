// Each work-item finds the block of its chunk with the best rank, which vectorises, and then looks for
// the position in that block alone.
#include "blocks/finish_reduce.cl"

KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals) {
  const Operands op = OPERANDS;
  const ulong end = chunk_end(group_id(), chunk, n);
  ulong best_start = group_id() * chunk;
  Rank best = 0;
  for (ulong start = best_start; start < end; start += BLOCK) {
    const ulong block_end = min(start + BLOCK, end);
    Rank block_best = 0;
    for (ulong i = start; i < block_end; ++i) {
      term_t x;
      const Rank rank = term_load(&op, i, &x) ? rank_of(x) : 0;
      block_best = rank > block_best ? rank : block_best;
    }
    if (block_best > best) {
      best = block_best;
      best_start = start;
    }
  }

  Total total = no_total();
  for (ulong i = best_start; i < end && total.position == NO_POSITION; ++i) {
    term_t x;
    if (term_load(&op, i, &x) && rank_of(x) == best) total = (Total){best, i};
  }
  totals[group_id()] = total;
}
