#pragma once
// A fold reduces or scans terms in order, as a whole or in segments. A program has a monoid, a way to cut
// the terms and an engine, in that order.
//
//   monoids  user_operator, extreme, native_sum, and for exact sums pair_sum or fixed_sum, then limb_sum
//   cuts     whole, offsets, keys
//   engines  serial and in_turn; one_pass and two_passes, which work on tiles; warps; columns
//
// The monoid defines Total, no_total(), combine(), total_of() a term and result_of() a total. The last
// element of a segment is its tail; what passes from one part of the input to the next is the total since
// the last tail, and how many tails there were.

#if IN_PAIRS
#define ANY_BASE 0
#else
typedef uint Base;
#define ANY_BASE UNIT_PLACE
#endif

typedef struct {
  ulong n;
  // How many results a reduction has room for.
  ulong slots;
  bool exclusive;
  // The place of a fixed-point total's unit, or where a pair of doubles reports that it is not exact.
  Base base;
  // Exact sums are launched once in a fast form and once in limbs, and the terms decide which does the work.
  bool idle;
} Job;

#if IN_PAIRS
#define JOB {n, slots, exclusive, (clear_other_range(ranges, turn), ranges + turn), false}
#elif EXACT
#define JOB {n, slots, exclusive, fixed_base(ranges[turn]), fits_fixed(ranges[turn], length_bits) == IN_LIMBS}
#else
typedef uint Range;
#define JOB {n, slots, exclusive, UNIT_PLACE, false}
#endif

#define FOLD_PARAMETERS                                                                             \
  OPERAND_PARAMETERS, ulong n, ulong slots, uint exclusive, global Range* ranges, uint turn, \
      uint length_bits

#if !IN_LIMBS && !IN_PAIRS
INLINE Total with_term(Total total, term_t x, bool present, Base base) {
  return combine(total, total_of(x, present, base));
}
#endif

// For the engines in which a work-item keeps a total to itself. Limbs are too big to pass by value.
#if !IN_LIMBS
INLINE void start_total(Total* total) { *total = no_total(); }
INLINE void append_total(Total* total, const global Total* later) { *total = combine(*total, *later); }
INLINE void save_total(const Total* total, global Total* saved) { *saved = *total; }
INLINE result_t current_result(const Total* total, Base base) { return result_of(*total, base); }

INLINE void append_term(Total* total, term_t x, bool present, Base base) {
  *total = with_term(*total, x, present, base);
}
#endif

// Appends element i, and in a scan writes its prefix.
INLINE void take_element(const Operands* op, const Job* job, Total* total, ulong i, bool writes) {
  term_t x;
  const bool present = term_load(op, i, &x);
  if (writes && job->exclusive) result_store(op, i, current_result(total, job->base));
  append_term(total, x, present, job->base);
  if (writes && !job->exclusive) result_store(op, i, current_result(total, job->base));
}

// What a work-item needs to know of a chunk before it can skip it: its tails, and where the terms after
// the last one start. Only a reduction by keys counts the tails; elsewhere any number above 0 will do.
typedef struct {
  ulong tails;
  ulong open;
} Outline;
