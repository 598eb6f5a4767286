#pragma once
// From a bin's best rank to the result. `rule` holds the bits of an empty bin, and the divisor and modulus
// that turn an element's position into one along the caller's axis.
#include "bins/output.cl"
#include "types/rank.cl"

INLINE result_t extreme_result(bool found, Rank rank, ulong position, result_t existing, Output output,
                               ulong4 rule) {
  if (!found) return output.adds ? existing : (result_t)rule.x;
#if ZEROS_TIE
  return position / rule.y % rule.z;
#else
  return term_of_rank(INCLUDE_SELF && output.adds ? max(rank, rank_of(existing)) : rank);
#endif
}
