#pragma once
// The count, the least and the greatest term, and the sum where that is an integer. An exact sum goes
// beside it, in limbs.

// An unsigned integer in the order of the terms. NaNs lie beyond the infinities, at either end.
typedef term_word Order;
#define TOP_BIT ((Order)1 << (8 * TERM_SIZE - 1))
#define ALL_BITS (TOP_BIT | (TOP_BIT - 1))

#if TERM_IS_FLOAT
INLINE Order order_of(term_t x) { return x ^ (term_negative(x) ? ALL_BITS : TOP_BIT); }
INLINE term_t term_of(Order order) { return order ^ (order < TOP_BIT ? ALL_BITS : TOP_BIT); }
#else
INLINE Order order_of(term_t x) { return (x & ALL_BITS) ^ (TERM_IS_SIGNED ? TOP_BIT : 0); }
INLINE term_t term_of(Order order) { return order ^ (TERM_IS_SIGNED ? TOP_BIT : 0); }
#endif

typedef struct {
  ulong count;
  ulong sum;
  Order least;
  Order greatest;
} Total;

INLINE Total no_total(void) { return (Total){0, 0, ALL_BITS, 0}; }

INLINE Total combine(Total a, Total b) {
  return (Total){a.count + b.count, a.sum + b.sum, min(a.least, b.least), max(a.greatest, b.greatest)};
}

INLINE Total total_of(term_t x, bool present) {
  const Order order = order_of(x);
  return (Total){present, RESULT_IS_FLOAT ? 0 : x, present ? order : ALL_BITS, present ? order : 0};
}

INLINE Total absorb(Total total, const term_t* x, uint present, ulong start) {
  const ulong count = total.count + popcount(present);
  if (present == ~0u >> (32 - ITEMS)) {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) total = combine(total, total_of(x[k], true));
  } else {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) total = combine(total, total_of(x[k], has_bit(present, k)));
  }
  total.count = count;
  return total;
}

// The record is the sum, the count, the least and the greatest, each in a word of its own.
INLINE void deliver(const Operands* op, Total total) {
  term_t least = term_of(total.least);
  term_t greatest = term_of(total.greatest);
#if TERM_IS_FLOAT
  if (max(term_unsigned(least), term_unsigned(greatest)) > TERM_INFINITY) least = greatest = TERM_NAN;
#endif
  if (!RESULT_IS_FLOAT) *record_at(op, 0) = total.sum;
  *record_at(op, 1) = total.count;
  *record_at(op, 2) = least;
  *record_at(op, 3) = greatest;
}
