// The host's side of header/append.cl. `record` is a cltally_list.
#include "header/within_library.cl"
#include "header/counters.cl"

KERNEL reset_list(OPERAND_PARAMETERS, ulong capacity) {
  const Operands op = OPERANDS;
  *(global cltally_list*)record_at(&op, 0) = (cltally_list){0, capacity, 0};
}

KERNEL read_list(OPERAND_PARAMETERS, global ulong* needed) {
  const Operands op = OPERANDS;
  *needed = ((global cltally_list*)record_at(&op, 0))->needed_;
}
