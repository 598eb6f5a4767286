// From planes to results, through the accumulator limb_moments.cl.
#include "bins/moments/planes.cl"

// So many loads are in flight together.
#define BATCH 8

KERNEL deliver_planes(OPERAND_PARAMETERS, ulong chunk, PLANE_PARAMETERS, uint clears) {
  const Operands op = OPERANDS;
  const Planes planes = PLANES;
  const ulong end = chunk_end(group_id(), chunk, planes.cells);
  for (ulong cell = group_id() * chunk + local_id(); cell < end; cell += GROUP) {
    total_t total;
    total_clear(&total);
    if (sums != 0) {
      total.nonfinite = flags_of(sums[cell]);
      // No true count is larger, and that of a forged file must not reach beyond its digits.
      add_at(&total, COUNT_AT, squares[cell] & 0xffffffffffff);
      if (clears) sums[cell] = squares[cell] = 0;
    }
    ROLLED for (uint power = 1; power <= ORDER && planes.first < planes.end; ++power) {
      const uint last = last_limb(&planes, power);
      ROLLED for (uint limb = power * planes.first; limb <= last; limb += BATCH) {
        long words[BATCH];
        UNROLLED for (uint k = 0; k < BATCH; ++k) words[k] = *word_of(&planes, power, min(limb + k, last), cell);
        ROLLED for (uint k = 0; k < BATCH && limb + k <= last; ++k) {
          if (clears && words[k] != 0) *word_of(&planes, power, limb + k, cell) = 0;
          add_at(&total, digit_for(power, limb + k), words[k]);
        }
      }
    }
    total_deliver(&op, &total, cell);
  }
}
