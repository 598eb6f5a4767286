// An exact sum and a Total of the same terms, from one reading of them.
#include "blocks/finish_reduce.cl"
#include "gpu/limb_columns.cl"

KERNEL summarize(OPERAND_PARAMETERS, ulong n, ulong chunk, global Total* totals, global Sums* sums) {
  const Operands op = OPERANDS;
  local long columns[COLUMN * GROUP];
  local GroupSum sum;
  local ReduceSpace space;

  Column column = open_column(columns, &sum);
  Total total = no_total();
  const Tiles tiles = tiles_of_group(false, chunk, n);
  for (ulong start = tiles.first; start < tiles.end; start += tiles.step) {
    term_t x[ITEMS];
    total = absorb(total, x, term_load_tile(&op, start, tiles.end, x), start);
    Sizes sizes = no_sizes();
    if (total.count != 0) {
      include_size(&sizes, term_of(total.least));
      include_size(&sizes, term_of(total.greatest));
    }
    add_tile_to_column(&column, sizes.largest, x, &sum);
  }
  close_column(column, &sum);
  local_barrier();
  hand_in(&sum, sums);
  total = group_reduce(total, &space);
  if (local_id() == 0) totals[group_id()] = total;
}
