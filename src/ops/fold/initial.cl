#pragma once
// What comes before a fold's first term: the input `initial`, and the planes of earlier calls, `carried`.
#include "exact/flag_counts.cl"

INLINE void start_total(const Operands* op, total_t* total) {
  total_clear(total);
#if HAS_INITIAL
  initial_t first;
  initial_load(op, 0, &first);
  total_add_result(total, first);
#endif
#if HAS_CARRIED
  carried_t word;
  ROLLED for (int k = CARRIED_LIMBS; k > 0; --k) {
    carried_load(op, k, &word);
    if (word != 0) total_add_limb(total, TERM_LOWEST / 32 + k - 1, word);
  }
#if TERM_IS_FLOAT
  carried_load(op, 0, &word);
  if (word != 0) total_add_result(total, result_from_nonfinite(flags_of(word)));
#endif
#endif
}
