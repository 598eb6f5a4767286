// The loop of gpu/exact_sum.cl, which also keeps a Total of the terms that it has loaded.
#include "blocks/finish_reduce.cl"
#include "gpu/exact_sum.cl"

KERNEL summarize(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global Sums* sums) {
  const Operands op = OPERANDS;
  local long columns[COLUMN * GROUP];
  local GroupSum sum;
  local ReduceSpace space;

  Column column = {columns + local_id(), WINDOWED ? UNPLACED : FIRST_LIMB};
  UNROLLED for (uint k = 0; k < COLUMN; ++k) *limb_of(column, k) = 0;
  clear_group_sum(&sum);
  local_barrier();

  Total total = no_total();
  uint nonfinite = 0;
  uint tiles = 0;
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    total = absorb(total, x, term_load_tile(&op, start, end, x), start);
    Sizes sizes = no_sizes();
    if (total.count != 0) {
      include_size(&sizes, term_of(total.least));
      include_size(&sizes, term_of(total.greatest));
    }
    if (UNLIKELY(place_of_size(sizes.largest) > TERM_HIGHEST)) {
      UNROLLED for (uint k = 0; k < ITEMS; ++k) nonfinite |= term_nonfinite(x[k]);
    }
    if (WINDOWED) take_far_terms(&column, sizes.largest, x, &sum);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) add_to_column(column, x[k]);
    if (++tiles % TILES_PER_CARRY == 0) carry_column(column);
  }
  carry_column(column);
  empty_column(column, &sum);
  if (nonfinite != 0) atomic_or(&sum.nonfinite, nonfinite);
  local_barrier();
  hand_in(&sum, sums);
  total = group_reduce(total, &space);
  if (local_id() == 0) totals[group_id()] = total;
}
