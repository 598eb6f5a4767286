// The count, the least and the greatest term, beside the accumulator `sum`.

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
  Order least;
  Order greatest;
} Range;

INLINE Range both_ranges(Range a, Range b) {
  return (Range){a.count + b.count, min(a.least, b.least), max(a.greatest, b.greatest)};
}

INLINE Range with_term(Range range, term_t x, bool present) {
  return both_ranges(range, (Range){present, present ? order_of(x) : ALL_BITS, present ? order_of(x) : 0});
}

typedef struct {
  sum_t sum;
  Range range;
} total_t;

INLINE void total_clear(total_t* total) {
  sum_clear(&total->sum);
  total->range = (Range){0, ALL_BITS, 0};
}

INLINE void total_add(total_t* total, term_t x, bool present, ulong position) {
  sum_add(&total->sum, x, present, position);
  total->range = with_term(total->range, x, present);
}

INLINE void total_merge(total_t* total, const total_t* later) {
  sum_merge(&total->sum, &later->sum);
  total->range = both_ranges(total->range, later->range);
}

#define TOTAL_ADDS_ITEMS

INLINE void total_add_items(total_t* total, const term_t* x, uint present, ulong position, uint step) {
  sum_add_items(&total->sum, x, present, position, step);
  const ulong count = total->range.count + popcount(present);
  UNROLLED for (uint k = 0; k < TERMS; ++k) total->range = with_term(total->range, x[k], has_bit(present, k));
  total->range.count = count;
}

#if ON_CPU
#define TOTAL_ADDS_RUNS

// In blocks, so that the second loop finds the terms in the cache.
INLINE void total_add_run(const Operands* op, total_t* total, ulong i, ulong end, ulong position) {
  Range range = total->range;
  while (i < end) {
    const ulong stop = min(i + 4 * VECTOR_BLOCK, end);
    sum_add_run(op, &total->sum, i, stop, 0);
    VECTORISED for (; i < stop; ++i) {
      term_t x;
      const bool present = term_load(op, i, &x);
      range = with_term(range, x, present);
    }
  }
  total->range = range;
}
#endif

#define TOTAL_DELIVERS

// After the sum, the record has the count, the least and the greatest, each in a word of its own.
INLINE bool total_deliver(const Operands* op, const total_t* total, ulong slot) {
  term_t least = term_of(total->range.least);
  term_t greatest = term_of(total->range.greatest);
#if TERM_IS_FLOAT
  if (max(term_unsigned(least), term_unsigned(greatest)) > TERM_INFINITY) least = greatest = TERM_NAN;
#endif
  record_store(op, 1, total->range.count);
  record_store(op, 2, least);
  record_store(op, 3, greatest);
  return sum_deliver(op, &total->sum, slot);
}
