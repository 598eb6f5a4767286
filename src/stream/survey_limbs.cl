// Finds the limbs that a sum of some floats needs. Each group writes a LimbRange for its chunk.
#include "exact/limbs.cl"
#include "exact/sizes.cl"

KERNEL survey_limbs(OPERAND_PARAMETERS, ulong n, ulong chunk, global LimbRange* ranges) {
  const Operands op = OPERANDS;
  local LimbRange range;
  if (local_id() == 0) range = no_limbs();
  local_barrier();

  Sizes sizes = no_sizes();
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong i = group_id() * chunk + local_id(); i < end; i += GROUP) {
    term_t x;
    term_load(&op, i, &x);
    include_size(&sizes, term_unsigned(x) < TERM_INFINITY ? x : 0);
  }
  if (sizes.largest != 0) {
    atomic_min(&range.first, place_of_size(sizes.smallest) / 32);
    // With one more for carries.
    atomic_max(&range.end, (place_of_size(sizes.largest) + TERM_DIGITS - 1) / 32 + 2);
  }
  local_barrier();
  if (local_id() == 0) ranges[group_id()] = range;
}
