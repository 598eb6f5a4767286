// An exact sum in integer arithmetic, for any GPU.
#include "gpu/end_exact_sum.cl"
#include "gpu/limb_columns.cl"

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local long columns[COLUMN * GROUP];
  local SumSpace space;

  Column column = open_column(columns, &space.sum);
  Sizes sizes = no_sizes();
  const Tiles tiles = tiles_of_group(FOR_SCAN, chunk, n);
  for (ulong start = tiles.first; start < tiles.end; start += tiles.step) {
    term_t x[ITEMS];
    term_load_tile(&op, start, tiles.end, x);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) include_size(&sizes, x[k]);
    add_tile_to_column(&column, sizes.largest, x, &space.sum);
  }
  close_column(column, &space.sum);
  end_exact_sum(&op, sizes, &space, sums);
}
