// Fills one level of a gap table from the `count` things below it. Those are the input's elements if
// `below` is 0, and else the entries from that word on.
#include "select/gap_table.cl"

KERNEL find_gaps(OPERAND_PARAMETERS, global ulong* table, ulong below, ulong count) {
  const Operands op = OPERANDS;
  const ulong block = (ulong)group_id() * GROUP + local_id();
  if (block >= blocks_of(count)) return;
  if (below == 0 && block == 0) table[0] = blocks_of(count);

  ulong end = 0;
  for (ulong i = min((block + 1) * GAP_BLOCK, count); i > block * GAP_BLOCK && end == 0; --i) {
    term_t unused;
    end = below != 0 ? table[below + i - 1] : (term_load(&op, i - 1, &unused) ? i : 0);
  }
  table[(below != 0 ? below + count : 1) + block] = end;
}
