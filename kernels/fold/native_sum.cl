// The monoid of sums in the device's own arithmetic. A fold has its own Prefix.
#define Prefix SumPrefix
#define no_prefix no_sum_prefix
#define extend extend_sum
#include "monoids/sum.cl"
#undef Prefix
#undef no_prefix
#undef extend

INLINE Total total_of(term_t x, bool present, uint base) { return sum_of_term(x); }
INLINE result_t result_of(Total total, uint base) { return result_of_sum(total); }
