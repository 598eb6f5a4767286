// Finds the limbs in which a chunk's terms have digits. Each group writes four words: three of bits, from
// FIRST_LIMB on, and whether a term is not finite.
#include "blocks/limbs.cl"

KERNEL survey_limbs(OPERAND_PARAMETERS, ulong n, ulong chunk, global uint* surveys) {
  const Operands op = OPERANDS;
  local uint found[4];
  for (uint k = local_id(); k < 4; k += GROUP) found[k] = 0;
  local_barrier();

  ulong low = 0;
  uint high = 0;
  uint nonfinite = 0;
  const ulong end = chunk_end(group_id(), chunk, n);
#pragma unroll 4
  for (ulong i = group_id() * chunk + local_id(); i < end; i += GROUP) {
    term_t x;
    term_load(&op, i, &x);
    const bool is_finite = term_place(x) <= TERM_HIGHEST;
    const Digits cut = digits_of(false, is_finite ? term_magnitude(x) : 0, term_place(x));
    const ulong bits = (uint)(cut.digits[0] != 0) | (uint)(cut.digits[1] != 0) << 1 | (uint)(cut.digits[2] != 0) << 2;
    const uint limb = cut.limb - FIRST_LIMB;
    low |= limb < 64 ? bits << limb : 0;
    if (LIMBS > 64) high |= limb > 0 ? bits >> (64 - limb) : 0;
    nonfinite |= !is_finite;
  }

  const uint own[4] = {(uint)low, (uint)(low >> 32), high, nonfinite};
  UNROLLED for (uint k = 0; k < 4; ++k) {
    if (own[k] != 0) atomic_or(&found[k], own[k]);
  }
  local_barrier();
  for (uint k = local_id(); k < 4; k += GROUP) surveys[4 * group_id() + k] = found[k];
}
