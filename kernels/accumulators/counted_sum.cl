// The fast form of a mean: a count beside the accumulator `sum`, which is a bounded or a wide one.
#include "accumulators/balls.cl"

typedef struct {
  sum_t sum;
  ulong count;
} total_t;

INLINE void total_clear(total_t* total) {
  sum_clear(&total->sum);
  total->count = 0;
}

INLINE term_t total_neutral(void) { return 0; }

INLINE void total_add(total_t* total, term_t x, bool present, ulong position) {
  sum_add(&total->sum, x, present, position);
  total->count += present;
}

INLINE void total_merge(total_t* total, const total_t* later) {
  sum_merge(&total->sum, &later->sum);
  total->count += later->count;
}

#define TOTAL_ADDS_ITEMS

INLINE void total_add_items(total_t* total, const term_t* x, uint present, ulong position, uint step) {
  sum_add_items(&total->sum, x, present, position, step);
  total->count += popcount(present);
}

#if ON_CPU
#define TOTAL_ADDS_RUNS

// In blocks, so that the second loop finds the terms in the cache.
INLINE void total_add_run(const Operands* op, total_t* total, ulong i, ulong end, ulong position) {
  while (i < end) {
    const uint length = min(end - i, 32ul * VECTOR_BLOCK);
    sum_add_run(op, &total->sum, i, i + length, 0);
    uint count = 0;
    term_t x;
    for (ulong k = 0; k < length; ++k) count += term_load(op, i + k, &x);
    total->count += count;
    i += length;
  }
}
#endif

#ifdef SUM_ADDS_COLUMNS
#define TOTAL_ADDS_COLUMNS

INLINE void total_add_column(total_t* total, const Columns* columns, ulong k, uint rows) {
  sum_add_column(&total->sum, columns, k, rows);
  total->count += rows;
}
#endif

// See accumulators/moment_results.cl.
INLINE ulong count_of(const total_t* total) { return total->count; }

#if TERM_IS_FLOAT
INLINE uint nonfinite_among(const total_t* total) { return nonfinite_of(total->sum.leading[0]); }
INLINE Ball ball_of(const sum_t* sum) { return ball_of_sum(sum->leading[0], lower(sum->rest), upper(sum->rest) - lower(sum->rest)); }
#else
INLINE uint nonfinite_among(const total_t* total) { return 0; }

INLINE Ball ball_of(const sum_t* sum) {
  const ulong low = sum->words[0];
  if (WORDS == 1) return ball_of_sum(((long)low >> 32) * 0x1p32, (uint)low, 0);
  return normalised(ball_sum(ball_of_sum((long)sum->words[WORDS - 1] * 0x1p64, (low >> 32) * 0x1p32, 0), (Ball){(uint)low, 0, 0}));
}
#endif

#if UNROUNDED
INLINE bool is_exact(const total_t* total) { return sum_is_exact(&total->sum); }
INLINE long digit_of_power(const total_t* total, uint power, uint limb) { return sum_digit(&total->sum, limb); }
#else
INLINE bool find_statistic(const total_t* total, uint statistic, result_t* y) {
  return result_of_ball(ball_quotient(ball_of(&total->sum), total->count), y);
}
#endif

#include "accumulators/moment_results.cl"
