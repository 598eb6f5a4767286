// A dot product of doubles, done again in integers if its first result, the input `found`, is NaN. That is how
// fold/operands/split_product.cl tells of a product that two doubles cannot hold.
#include "exact/rounder.cl"
#include "platform/atomics.cl"

// The place of a product is the sum of its factors', so these limbs start below those of a sum.
#define LOW_LIMBS (UNIT_PLACE / 32)
#define PRODUCT_LIMBS (2 * (TERM_HIGHEST + TERM_DIGITS) / 32 + 4)

// All zeros between calls.
typedef struct {
  uint is_needed;
  uint nonfinite;
  long limbs[PRODUCT_LIMBS];
} ProductSum;

INLINE void add_word(long* limbs, bool negative, ulong word, uint place) {
  const Digits cut = digits_of(negative, word, place);
  UNROLLED for (uint d = 0; d < 3; ++d) limbs[cut.limb + d] += cut.digits[d];
}

// Returns the product's nonfinite flags.
INLINE uint add_product(long* limbs, term_t a, term_t b) {
  if (UNLIKELY((term_nonfinite(a) | term_nonfinite(b)) != 0)) {
    return term_nonfinite(as_ulong(as_double(a) * as_double(b)));
  }
  const bool negative = term_negative(a) != term_negative(b);
  const ulong left = term_magnitude(a), right = term_magnitude(b);
  add_word(limbs, negative, left * right, term_place(a) + term_place(b));
  add_word(limbs, negative, mul_hi(left, right), term_place(a) + term_place(b) + 64);
  return 0;
}

KERNEL add_products(OPERAND_PARAMETERS, ulong n, ulong chunk, global ProductSum* sum) {
  const Operands op = OPERANDS;
  found_t first;
  found_load(&op, 0, &first);
  if (found_nonfinite(first) != (PLUS_INFINITY | MINUS_INFINITY)) return;
  if (get_global_id(0) == 0) sum->is_needed = 1;

  long limbs[PRODUCT_LIMBS];
  ROLLED for (uint k = 0; k < PRODUCT_LIMBS; ++k) limbs[k] = 0;
  uint seen = 0, rounds = 0;
  ROLLED for (ulong i = group_id() * chunk + local_id(); i < chunk_end(group_id(), chunk, n); i += GROUP) {
    term_t a, b;
    const uint nonfinite = term_load(&op, i, &a) & factor_load(&op, i, &b) ? add_product(limbs, a, b) : 0;
    if (UNLIKELY((nonfinite & ~seen) != 0)) atomic_or(&sum->nonfinite, seen |= nonfinite);
    // A true NaN settles the result.
    if (rounds++ % 32 == 0 && peek(&sum->nonfinite) == (PLUS_INFINITY | MINUS_INFINITY)) return;
  }
  long carry = 0;
  ROLLED for (uint k = 0; k < PRODUCT_LIMBS; ++k) {
    const long value = limbs[k] + carry;
    carry = (value - (int)value) >> 32;
    if ((int)value != 0) add_to_global(sum->limbs + k, (int)value);
  }
}

KERNEL round_products(OPERAND_PARAMETERS, global ProductSum* sum) {
  const Operands op = OPERANDS;
  if (get_global_id(0) != 0 || sum->is_needed == 0) return;
  Rounder rounder = start_rounding();
  long carry = 0;
  bool is_inexact = false;
  ROLLED for (uint k = 0; k < PRODUCT_LIMBS; ++k) {
    const long value = sum->limbs[k] + carry;
    sum->limbs[k] = 0;
    carry = k < LOW_LIMBS ? value >> 32 : 0;
    // The lowest bit of a sum lies far below any double's, so it can stand for all the lower ones.
    if (k < LOW_LIMBS) is_inexact |= (uint)value != 0;
    if (k >= LOW_LIMBS) feed(&rounder, k - LOW_LIMBS, value | (k == LOW_LIMBS && is_inexact));
  }
  const uint nonfinite = sum->nonfinite;
  result_store(&op, 0, nonfinite != 0 ? result_from_nonfinite(nonfinite) : rounded(rounder, PRODUCT_LIMBS - LOW_LIMBS));
  sum->is_needed = sum->nonfinite = 0;
}
