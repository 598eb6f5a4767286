#pragma once
// An accumulator may have a cheaper form for a few terms, which is less often sure. By default it is its own.
#if !defined(TOTAL_HAS_ESTIMATE) && !defined(TOTAL_DELIVERS)
typedef total_t Estimate;
INLINE void clear_estimate(Estimate* estimate) { total_clear(estimate); }
INLINE void add_to_estimate(Estimate* estimate, term_t x) { total_add(estimate, x, true, 0); }
INLINE Estimate estimate_of(const total_t* total) { return *total; }
INLINE bool result_of_estimate(const Estimate* estimate, result_t* y) { return total_result(estimate, y); }
#endif
