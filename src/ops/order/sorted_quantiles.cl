// Quantiles of segments that are sorted, with no absent elements.
#include "order/quantile.cl"

KERNEL sorted_quantiles(OPERAND_PARAMETERS, Query query) {
  const Operands op = OPERANDS;
  for (ulong s = get_global_id(0); s < query.rows.count; s += get_global_size(0)) {
    const Row row = segment_at(&op, query.rows, s, 0);
    const ulong rank = virtual_index(row.length, query.q).rank;
    Key lower = 0, upper = 0, highest = 0;
    if (row.length != 0) {
      load_key(&op, row.first + rank, &lower);
      load_key(&op, row.first + min(rank + 1, row.length - 1), &upper);
      load_key(&op, row.first + row.length - 1, &highest);
    }
    deliver(&op, query, s, row.length, lower, upper, highest);
  }
}
