// The monoid of min or max. It keeps the rank alone, from which the value follows.
#define ZEROS_TIE 0
#include "blocks/rank.cl"

typedef Rank Total;

#if TERM_IS_FLOAT
#define WORST_TERM (TERM_INFINITY | (SEEK_LOWEST ? 0 : TERM_SIGN))
#elif defined(TERM_IS_BOOLEAN)
#define WORST_TERM SEEK_LOWEST
#else
#define LOWEST_TERM ((Rank)TERM_IS_SIGNED << (TERM_DIGITS - 1))
#define WORST_TERM (SEEK_LOWEST ? ~LOWEST_TERM : LOWEST_TERM)
#endif

INLINE Total no_total(void) { return rank_of((term_t)WORST_TERM); }
INLINE Total combine(Total a, Total b) { return max(a, b); }
INLINE Total total_of(term_t x, bool present, uint base) { return present ? rank_of(x) : no_total(); }
INLINE result_t result_of(Total rank, uint base) { return term_of_rank(rank); }
