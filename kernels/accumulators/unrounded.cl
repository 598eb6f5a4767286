// Delivers an exact sum as the planes of src/stream/planes.hpp, for later calls to add to. The sum defines
// _nonfinite, _is_exact, and _digit, which is what it adds to a limb.
#include "exact/flag_counts.cl"
#include "exact/limbs.cl"

#define ${NAME}_DELIVERS

INLINE bool ${name}_deliver(const Operands* op, const ${name}_t* sum, ulong slot) {
  const uint nonfinite = ${name}_nonfinite(sum);
  const bool is_exact = ${name}_is_exact(sum);
  result_store(op, 0, counts_of(nonfinite));
  ROLLED for (uint k = 0; k < LIMBS; ++k) {
    ulong word = 0;
    // The last limb takes all that lies above it.
    ROLLED for (int above = k + 1 == LIMBS; above >= 0 && nonfinite == 0 && is_exact; --above) {
      word = (word << 32) + ${name}_digit(sum, FIRST_LIMB + k + above);
    }
    result_store(op, 1 + k, word);
  }
  return nonfinite != 0 || is_exact;
}
