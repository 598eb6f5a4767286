// The exact sum of any terms, as a long integer. Its highest digits decide the result, so that adding and
// rounding take the same few steps whatever the exponents.
#include "exact/fixed_point.cl"
#include "exact/limbs.cl"
#include "exact/sizes.cl"

// An initial value has the result's type.
#if HAS_INITIAL && RESULT_LOWEST < TERM_LOWEST
#define LOWEST_LIMB (RESULT_LOWEST / 32)
#define DIGITS ((RESULT_HIGHEST > TERM_HIGHEST ? RESULT_HIGHEST : TERM_HIGHEST) / 32 + 5 - LOWEST_LIMB)
#else
#define LOWEST_LIMB FIRST_LIMB
#define DIGITS (LIMBS + 2)
#endif
#include "accumulators/digits.cl"

INLINE void ${name}_add(${name}_t* sum, term_t x, bool present, ulong position) {
  ${name}_add_digits(sum, digits_of_term(x), TERM_IS_FLOAT && TERM_SIZE == 8 ? 3 : 2, term_nonfinite(x));
}

#if UNROUNDED
// See accumulators/unrounded.cl.
INLINE bool ${name}_is_exact(const ${name}_t* sum) { return true; }
INLINE uint ${name}_nonfinite(const ${name}_t* sum) { return sum->nonfinite; }
INLINE long ${name}_digit(const ${name}_t* sum, uint limb) { return ${name}_digit_at(sum, limb - LOWEST_LIMB); }
#else
#include "exact/rounder.cl"

INLINE void ${name}_add_result(${name}_t* sum, result_t y) {
  ${name}_add_digits(sum, digits_of_result(y), RESULT_SIZE == 8 ? 3 : 2, result_nonfinite(y));
}

INLINE bool ${name}_result(const ${name}_t* sum, result_t* y) {
  const int top = digit_below(&sum->nonzero, DIGITS);
  // Below the three leading digits, only the sign of the rest matters, which is that of its first digit.
  const int rest = digit_below(&sum->nonzero, top - 2);
  Rounder rounder = start_rounding();
  feed(&rounder, LOWEST_LIMB + top - 3, rest < 0 ? 0 : (sum->digits[rest] < 0 ? -1 : 1));
  UNROLLED for (int d = 2; d >= 0; --d) {
    feed(&rounder, LOWEST_LIMB + top - d, top >= d ? ${name}_digit_at(sum, top - d) : 0);
  }
  *y = sum->nonfinite != 0 ? result_from_nonfinite(sum->nonfinite) : rounded(rounder, LOWEST_LIMB + top + 1);
  return true;
}
#endif

#define ${NAME}_ADDS_ITEMS

// Terms that lie close together are first added in 128 bits, which stay in registers.
INLINE void ${name}_add_items(${name}_t* sum, const term_t* x, uint present, ulong position, uint step) {
  Sizes sizes = no_sizes();
  UNROLLED for (uint k = 0; k < TERMS; ++k) include_size(&sizes, x[k]);
  const uint highest = place_of_size(sizes.largest), limb = min(place_of_size(sizes.smallest), highest) / 32;
  if (!TERM_IS_FLOAT || TERMS == 1 || highest > TERM_HIGHEST || highest + TERM_DIGITS + 6 > 32 * limb + 128) {
    // Indexing by a variable moves an array out of the registers.
    struct {
      term_t x[TERMS];
    } copy;
    UNROLLED for (uint k = 0; k < TERMS; ++k) copy.x[k] = x[k];
    ROLLED for (uint k = 0; k < TERMS; ++k) ${name}_add(sum, copy.x[k], true, 0);
    return;
  }
  Fixed near = no_fixed();
  UNROLLED for (uint k = 0; k < TERMS; ++k) near = add_fixed(near, fixed_term(x[k], 32 * limb));
  ROLLED for (uint d = 0; d < 4; ++d) {
    const ulong word = d < 2 ? near.low : near.high;
    const long digit = (int)(word >> d % 2 * 32);
    ${name}_add_limb(sum, limb + d, digit);
    near = add_fixed(near, shifted(-digit, 32 * d));
  }
}

#if ON_CPU
#define ${NAME}_ADDS_RUNS

// Long runs go through plain limbs, in which the carries of a block can wait.
INLINE void ${name}_add_run(const Operands* op, ${name}_t* sum, ulong i, ulong end, ulong position) {
  while (i < end) {
    term_t x;
    if (!TERM_IS_FLOAT || end - i < 4 * LIMBS) {
      term_load(op, i++, &x);
      ${name}_add(sum, x, true, 0);
      continue;
    }
    long limbs[LIMBS] = {0};
    for (const ulong stop = min(i + (TERM_SIZE == 8 ? 512 : 128), end); i < stop; ++i) {
      term_load(op, i, &x);
      if (UNLIKELY(term_place(x) > TERM_HIGHEST)) sum->nonfinite |= term_nonfinite(x);
      const long value = term_significand(x);
      const uint k = term_place(x) / 32 - FIRST_LIMB, shift = term_place(x) % 32;
      limbs[k] += TERM_SIZE == 8 ? (uint)value << shift : (ulong)value << shift;
      if (TERM_SIZE == 8) limbs[k + 1] += value >> (32 - shift);
    }
    ROLLED for (uint k = 0; k < LIMBS; ++k) ${name}_add_limb(sum, FIRST_LIMB + k, limbs[k]);
  }
}
#endif
