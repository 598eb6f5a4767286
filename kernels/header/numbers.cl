#pragma once
// Group sums of integers, and the extremes of integers and floats.
#include "header/group.cl"

// `op` is a whole name such as min_int, since PoCL has macros called min and max.
#define CLTALLY_DEFINE_OPERATION_(op, T, combine, identity)                             \
  CLTALLY_DEFINE_ANY_SCAN_(cltally_##op##_, T, combine, identity)                       \
  CLTALLY_DEFINE_FORMS_(cltally_##op##_, cltally_space, T, combine, cltally_group_##op, \
                        cltally_group_inclusive_##op, cltally_group_exclusive_##op)

// The position of a work-item that has no element, and of the result if none has one.
#define CLTALLY_NO_POSITION ULONG_MAX

// `rank(x, zeros_tie)` is greater for better values.
#define CLTALLY_DEFINE_EXTREME_(op, T, rank, identity)                                                \
  CLTALLY_INLINE_ T cltally_##op##_of_(T a, T b) { return rank(b, false) > rank(a, false) ? b : a; }  \
  CLTALLY_DEFINE_OPERATION_(op, T, cltally_##op##_of_, identity)                                      \
                                                                                                      \
  CLTALLY_INLINE_ cltally_found_##T cltally_arg##op##_of_(cltally_found_##T a, cltally_found_##T b) { \
    const bool ties = rank(a.value, true) == rank(b.value, true);                                     \
    const bool is_absent = max(a.position, b.position) == CLTALLY_NO_POSITION;                        \
    const bool later =                                                                                \
        ties || is_absent ? b.position < a.position : rank(b.value, true) > rank(a.value, true);      \
    return (cltally_found_##T){later ? b.position : a.position, later ? b.value : a.value};           \
  }                                                                                                   \
  CLTALLY_DEFINE_ANY_SCAN_(cltally_arg##op##_, cltally_found_##T, cltally_arg##op##_of_,              \
                           ((cltally_found_##T){CLTALLY_NO_POSITION, identity}))                      \
                                                                                                      \
  CLTALLY_INLINE_ cltally_found_##T cltally_group_arg##op(T value, ulong position,                    \
                                                                local cltally_space* space) {         \
    const cltally_found_##T own = {position, position == CLTALLY_NO_POSITION ? identity : value};     \
    cltally_found_##T best;                                                                           \
    cltally_arg##op##_(own, &best, (local cltally_arg##op##__space*)space);                           \
    CLTALLY_END_SCAN_();                                                                              \
    return best;                                                                                      \
  }

#define CLTALLY_DEFINE_EXTREMES_(T, low_rank, high_rank, lowest, highest) \
  typedef struct {                                                        \
    ulong position;                                                       \
    T value;                                                              \
  } cltally_found_##T;                                                    \
  CLTALLY_DEFINE_EXTREME_(min_##T, T, low_rank, highest)                  \
  CLTALLY_DEFINE_EXTREME_(max_##T, T, high_rank, lowest)

#define CLTALLY_LOW_RANK_(x, zeros_tie) (~(x))
#define CLTALLY_HIGH_RANK_(x, zeros_tie) (x)

#define CLTALLY_DEFINE_INTEGER_(T, Unsigned, lowest, highest)                             \
  CLTALLY_INLINE_ T cltally_sum_of_##T##_(T a, T b) { return (Unsigned)a + (Unsigned)b; } \
  CLTALLY_DEFINE_OPERATION_(sum_##T, T, cltally_sum_of_##T##_, 0)                         \
  CLTALLY_DEFINE_EXTREMES_(T, CLTALLY_LOW_RANK_, CLTALLY_HIGH_RANK_, lowest, highest)

CLTALLY_DEFINE_INTEGER_(int, uint, INT_MIN, INT_MAX)
CLTALLY_DEFINE_INTEGER_(uint, uint, 0, UINT_MAX)
CLTALLY_DEFINE_INTEGER_(long, ulong, LONG_MIN, LONG_MAX)
CLTALLY_DEFINE_INTEGER_(ulong, ulong, 0, ULONG_MAX)
