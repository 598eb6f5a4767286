// What both forms of the moments deliver. Each defines count_of, nonfinite_among, and then either
//   find_statistic            a statistic of enough finite terms; false if it is in doubt
//   is_exact, digit_of_power  for UNROUNDED: what the sum of the terms, or of their squares, adds to a limb
#if UNROUNDED
#include "exact/flag_counts.cl"
#define TOTAL_DELIVERS

// Into the planes of src/stream/planes.hpp. `result` has those of the sums, and `squares` the counts and then
// those of the squares. The input `span` has the first and last limbs of the sums, and the number of cells.
INLINE bool total_deliver(const Operands* op, const total_t* total, ulong slot) {
  span_t span;
  span_load(op, 0, &span);
  const uint nonfinite = nonfinite_among(total);
  const bool has_digits = nonfinite == 0 && is_exact(total);
  result_store(op, slot, counts_of(nonfinite));
  squares_store(op, slot, count_of(total));
  ROLLED for (uint power = 1; power <= ORDER; ++power) {
    const uint first = power * span.x, last = power * span.y;
    ROLLED for (uint limb = first; limb <= last && span.x < span.y; ++limb) {
      ulong word = 0;
      // The last limb takes all that lies above it.
      ROLLED for (int above = limb == last; above >= 0 && has_digits; --above) {
        word = (word << 32) + digit_of_power(total, power, limb + above);
      }
      const ulong i = (1 + limb - first) * span.z + slot;
      *(power == 1 ? result_at(op, i) : squares_at(op, i)) = word;
    }
  }
  return nonfinite != 0 || has_digits;
}
#else
INLINE bool statistic_of(const total_t* total, uint statistic, result_t* y) {
  const ulong count = count_of(total);
  *y = EMPTY_RESULT;
  if (count == 0) return true;
#if RESULT_IS_FLOAT
  const uint nonfinite = nonfinite_among(total);
  const bool is_mean = statistic == MEAN_STATISTIC;
  *y = is_mean ? result_from_nonfinite(nonfinite) : RESULT_NAN;
  if (nonfinite != 0 || (!is_mean && count <= DDOF)) return true;
#endif
  return find_statistic(total, statistic, y);
}

INLINE bool total_result(const total_t* total, result_t* y) { return statistic_of(total, STATISTIC, y); }

#if DELIVERS_ALL
#define TOTAL_DELIVERS

INLINE bool total_deliver(const Operands* op, const total_t* total, ulong slot) {
  counts_store(op, slot, count_of(total));
  bool is_sure = true;
  ROLLED for (uint statistic = MEAN_STATISTIC; statistic <= DEVIATION_STATISTIC; ++statistic) {
    result_t y;
    is_sure &= statistic_of(total, statistic, &y);
    *(statistic == MEAN_STATISTIC ? means_at(op, slot) : (statistic == DEVIATION_STATISTIC ? deviations_at(op, slot) : result_at(op, slot))) = y;
  }
  return is_sure;
}
#endif
#endif
