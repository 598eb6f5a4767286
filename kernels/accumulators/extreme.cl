// The least or the greatest term. It keeps the rank alone, from which the value follows.
#include "types/rank.cl"

typedef Rank total_t;

INLINE term_t total_neutral(void) {
#if TERM_IS_FLOAT
  return TERM_INFINITY | (SEEK_LOWEST ? 0 : TERM_SIGN);
#elif defined(TERM_IS_BOOLEAN)
  return SEEK_LOWEST;
#else
  const Rank lowest = (Rank)TERM_IS_SIGNED << (TERM_DIGITS - 1);
  return SEEK_LOWEST ? ~lowest : lowest;
#endif
}

// No float has rank 0.
INLINE void total_clear(total_t* best) { *best = COUNTS_TERMS ? 0 : rank_of(total_neutral()); }
INLINE void total_merge(total_t* best, const total_t* later) { *best = *later > *best ? *later : *best; }

INLINE void total_add(total_t* best, term_t x, bool present, ulong position) {
  const Rank rank = present ? rank_of(x) : 0;
  total_merge(best, &rank);
}

INLINE bool total_result(const total_t* best, result_t* y) {
  *y = term_of_rank(COUNTS_TERMS && *best == 0 ? ~(Rank)0 : *best);
  return true;
}

#if ON_CPU
#define TOTAL_ADDS_RUNS
#include "accumulators/best_rank_on_cpu.cl"

INLINE void total_add_run(const Operands* op, total_t* best, ulong i, ulong end, ulong position) {
  if (end - i < 16) {
    ROLLED for (term_t x; i < end; ++i) *best = max(*best, term_load(op, i, &x) ? rank_of(x) : 0);
  }
  for (; i < end; i += RANKED_BLOCK) *best = max(*best, best_rank_among(op, i, min(i + RANKED_BLOCK, end)));
}

// Wider terms are as quick in the lanes of wide_strip.cl.
#if defined(STRIP) && STRIP > 1 && TERM_IS_ARRAY && TERM_SIZE < 4 && FOLDED_RANK == 1 && !IS_SCAN
#include "accumulators/extreme_columns_on_cpu.cl"
#endif
#endif
