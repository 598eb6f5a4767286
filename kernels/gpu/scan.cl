// Running sums in two passes: `reduce` and then `scan_chunks`. No group looks at another that is running.
#include "gpu/scan_tile.cl"
#include "gpu/reduce_tiles.cl"

KERNEL reduce(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sum* totals) {
  const Operands op = OPERANDS;
  local ReduceSpace space;
  const Sum total = reduce_tiles(&op, tiles_of_group(true, chunk, n), &space);
  if (local_id() == 0) totals[group_id()] = total;
}

KERNEL scan_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global Sum* totals, ulong initial,
                   uint exclusive) {
  const Operands op = OPERANDS;
  local TileScanSpace space;

  Sum share = 0;
  for (uint k = local_id(); k < group_id(); k += GROUP) share += totals[k];
  Sum carry;
  group_exclusive_scan(share, &carry, &space.group);
  carry += sum_of_result((result_t)initial);
  local_barrier();

  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    Sum packets[ROWS];
    const Sum total = begin_tile(&op, start, end, x, packets, &space);
    end_tile(&op, start, end, x, packets, carry, exclusive);
    carry += total;
  }
}
