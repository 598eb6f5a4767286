// Rounds an exact sum in a launch of its own, where no group can know that it is the last to end.
#include "blocks/exact_total.cl"

KERNEL finish_exact_sum(OPERAND_PARAMETERS, global Sums* sums) {
  const Operands op = OPERANDS;
  local RoundingSpace space;
  round_sums(&op, sums, &space);
}
