// Writes out an input. An absent element becomes `absent`.
KERNEL copy(OPERAND_PARAMETERS, ulong n, ulong chunk, ulong absent) {
  const Operands op = OPERANDS;
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong i = group_id() * chunk + local_id(); i < end; i += GROUP) {
    term_t x;
    *result_at(&op, i) = term_load(&op, i, &x) ? (result_t)x : (result_t)absent;
  }
}
