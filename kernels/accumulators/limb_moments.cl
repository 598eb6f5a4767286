// The exact form of a mean (ORDER 1) or a variance (ORDER 2). The sum of the terms, their count and the sum of
// their squares lie in one long integer, so far apart that no carry passes from one to the next.
#include "exact/squares.cl"

#define LOWEST_LIMB FIRST_LIMB
#define COUNT_AT (LIMBS + 2)
#define SQUARES_AT (COUNT_AT + 2)
#define DIGITS (SQUARES_AT + (ORDER == 2 ? 2 * LIMBS + 1 : 0))
#include "accumulators/digits.cl"

// Where a limb of the sum of the terms (power 1) or of their squares (power 2) lies among the digits.
INLINE uint digit_for(uint power, uint limb) { return limb - power * FIRST_LIMB + (power == 2 ? SQUARES_AT : 0); }
INLINE void add_at(total_t* total, uint digit, long value) { total_add_limb(total, LOWEST_LIMB + digit, value); }

INLINE void total_add(total_t* total, term_t x, bool present, ulong position) {
  add_at(total, COUNT_AT, present);
  total->nonfinite |= term_nonfinite(x);
  if (total->nonfinite != 0) return;
  total_add_digits(total, digits_of_term(x), SUM_DIGITS, 0);
  if (ORDER == 1) return;
  const Square square = square_of(term_magnitude(x), term_place(x));
  const uint first = digit_for(2, square.limb);
  long carry = 0;
  UNROLLED for (uint d = 0; d < SQUARE_DIGITS; ++d) carry = total_add_to_digit(total, first + d, square.digits[d] + carry);
  add_at(total, first + SQUARE_DIGITS, carry);
}

#define TOTAL_ADDS_ITEMS

INLINE void total_add_items(total_t* total, const term_t* x, uint present, ulong position, uint step) {
  ROLLED for (uint k = 0; k < TERMS; ++k) {
    // Indexing by a variable would move the items out of the registers.
    term_t term = 0;
    UNROLLED for (uint other = 0; other < TERMS; ++other) term |= x[other] & (term_t)(-(int)(other == k));
    total_add(total, term, has_bit(present, k), 0);
  }
}

#if ON_CPU
#define TOTAL_ADDS_RUNS

// Long runs go through plain limbs, in which the carries can wait.
INLINE void total_add_run(const Operands* op, total_t* total, ulong i, ulong end, ulong position) {
  term_t x;
  while (end - i >= DIGITS) {
    long limbs[DIGITS] = {0};
    for (const ulong stop = min(i + (1 << 30), end); i < stop; ++i) {
      limbs[COUNT_AT] += term_load(op, i, &x);
      if (UNLIKELY(term_place(x) > TERM_HIGHEST)) total->nonfinite |= term_nonfinite(x);
      const Digits cut = digits_of_term(x);
      UNROLLED for (uint d = 0; d < SUM_DIGITS; ++d) limbs[digit_for(1, cut.limb) + d] += cut.digits[d];
      if (ORDER == 1) continue;
      const Square square = square_of(term_magnitude(x), term_place(x));
      UNROLLED for (uint d = 0; d < SQUARE_DIGITS; ++d) limbs[digit_for(2, square.limb) + d] += square.digits[d];
    }
    ROLLED for (uint k = 0; k < DIGITS; ++k) add_at(total, k, limbs[k]);
  }
  ROLLED for (; i < end; ++i) {
    const bool present = term_load(op, i, &x);
    total_add(total, x, present, 0);
  }
}
#endif

// See accumulators/moment_results.cl.
INLINE ulong count_of(const total_t* total) {
  return total_digit_at(total, COUNT_AT) + ((ulong)total_digit_at(total, COUNT_AT + 1) << 32);
}
INLINE uint nonfinite_among(const total_t* total) { return total->nonfinite; }

#if UNROUNDED
INLINE bool is_exact(const total_t* total) { return true; }
INLINE long digit_of_power(const total_t* total, uint power, uint limb) {
  return total_digit_at(total, digit_for(power, limb));
}
#else
#include "exact/leading_bits.cl"

// The count times the sum of squares, less the square of the sum. Its digit k is limb 2 * FIRST_LIMB + k.
INLINE void find_spread(const total_t* total, total_t* spread) {
  total_clear(spread);
  ROLLED for (int a = SQUARES_AT; (a = digit_below(&total->nonzero, a)) >= 0;) {
    const bool is_count = a >= COUNT_AT;
    const int first = is_count ? SQUARES_AT : 0;
    const long factor = is_count ? total->digits[a] : -(long)total->digits[a];
    ROLLED for (int b = is_count ? DIGITS : COUNT_AT; (b = digit_below(&total->nonzero, b)) >= first;) {
      add_at(spread, a - (is_count ? COUNT_AT : 0) + b - first, factor * total->digits[b]);
    }
  }
}

// Of the number that the digits below `end` make, if digit 0 has `place`.
INLINE Leading leading_of(const total_t* number, int end, int place) {
  const int top = digit_below(&number->nonzero, end), first = top + 1 - LEADING_WORDS;
  const int rest = digit_below(&number->nonzero, first);
  Leading leading = {.place = place + 32 * first, .negative = top >= 0 && number->digits[top] < 0, .has_more = rest >= 0};
  long carry = rest >= 0 && (number->digits[rest] < 0) != leading.negative ? -1 : 0;
  ROLLED for (int w = 0; w < LEADING_WORDS; ++w) {
    const long digit = first + w >= 0 ? total_digit_at(number, first + w) : 0;
    carry += leading.negative ? -digit : digit;
    leading.words[w] = (uint)carry;
    carry >>= 32;
  }
  return leading;
}

INLINE bool find_statistic(const total_t* total, uint statistic, result_t* y) {
  const bool is_mean = ORDER == 1 || statistic == MEAN_STATISTIC;
  total_t spread;
  if (!is_mean) find_spread(total, &spread);
  Leading value = is_mean ? leading_of(total, COUNT_AT, 32 * FIRST_LIMB)
                          : leading_of(&spread, DIGITS, 64 * FIRST_LIMB - UNIT_PLACE);
  ROLLED for (uint k = 0; k < (is_mean ? 1 : 2); ++k) divide(&value, count_of(total) - k * DDOF);
  *y = result_of_leading(&value, !is_mean && statistic == DEVIATION_STATISTIC);
  return true;
}
#endif

#include "accumulators/moment_results.cl"
