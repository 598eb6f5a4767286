// The input `order` has the positions of all elements: row after row, and each row in order.
#include "order/ranking.cl"

KERNEL deliver_order(OPERAND_PARAMETERS, RANKED_PARAMETERS, ulong each) {
  const Operands op = OPERANDS;
  const Ranked ranked = RANKED;
  for (ulong i = group_id() * each + local_id(); i < chunk_end(group_id(), each, input.count * kept);
       i += GROUP) {
    const ulong r = i / kept, rank = i - r * kept;
    order_t place;
    order_load(&op, r * input.length + rank, &place);
    const Row from = row_at(input, r);
    const ulong position = input.inner == 1 ? place - from.first : (place - from.first) / input.inner;
    deliver_ranked(&op, ranked, from, result_row(ranked, r), rank, position);
  }
}
