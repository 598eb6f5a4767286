// The exact sum of any terms: a signed 32-bit digit for each limb (see blocks/limbs.cl), with the carries
// passed up at once. The highest digits that are not zero then decide the result, so that adding and rounding
// take the same few steps whatever the exponents.
#include "blocks/fixed_point.cl"
#include "blocks/flag_counts.cl"
#include "blocks/limbs.cl"
#include "blocks/sizes.cl"

// An initial value has the result's type.
#if HAS_INITIAL && RESULT_LOWEST < TERM_LOWEST
#define LOWEST_LIMB (RESULT_LOWEST / 32)
#define DIGITS ((RESULT_HIGHEST > TERM_HIGHEST ? RESULT_HIGHEST : TERM_HIGHEST) / 32 + 5 - LOWEST_LIMB)
#else
#define LOWEST_LIMB FIRST_LIMB
#define DIGITS (LIMBS + 2)
#endif
#define MASK_WORDS ((DIGITS + 31) / 32)

// A bit for each digit.
typedef struct {
  uint words[MASK_WORDS];
} DigitMask;

typedef struct {
  // Only those in `nonzero` have a meaning.
  int digits[DIGITS];
  DigitMask nonzero;
  uint nonfinite;
} ${name}_t;

// The highest digit of the mask below digit k, or -1.
INLINE int digit_below(const DigitMask* mask, int k) {
  int found = -1;
  UNROLLED for (int w = 0; w < MASK_WORDS; ++w) {
    const uint bits = mask->words[w] & (uint)((1ul << clamp(k - 32 * w, 0, 32)) - 1);
    if (bits != 0) found = 32 * w + 31 - clz(bits);
  }
  return found;
}

INLINE int ${name}_digit_at(const ${name}_t* sum, uint k) {
  return has_bit(sum->nonzero.words[MASK_WORDS > 1 ? k / 32 : 0], k % 32) ? sum->digits[k] : 0;
}

// Returns the carry.
INLINE long ${name}_add_to_digit(${name}_t* sum, uint k, long value) {
  value += ${name}_digit_at(sum, k);
  sum->digits[k] = (int)value;
  uint* word = &sum->nonzero.words[MASK_WORDS > 1 ? k / 32 : 0];
  *word = (*word & ~(1u << k % 32)) | (uint)((int)value != 0) << k % 32;
  return (value - (int)value) >> 32;
}

INLINE void ${name}_add_limb(${name}_t* sum, uint limb, long value) {
  ROLLED for (uint k = limb - LOWEST_LIMB; value != 0; ++k) value = ${name}_add_to_digit(sum, k, value);
}

INLINE void ${name}_add_digits(${name}_t* sum, Digits cut, uint count, uint nonfinite) {
  sum->nonfinite |= nonfinite;
  if (sum->nonfinite != 0) return;
  long carry = 0;
  UNROLLED for (uint d = 0; d < count; ++d) {
    carry = ${name}_add_to_digit(sum, cut.limb + d - LOWEST_LIMB, cut.digits[d] + carry);
  }
  ${name}_add_limb(sum, cut.limb + count, carry);
}

INLINE void ${name}_clear(${name}_t* sum) {
  sum->nonzero = (DigitMask){{0}};
  sum->nonfinite = 0;
}

INLINE term_t ${name}_neutral(void) { return 0; }

INLINE void ${name}_add(${name}_t* sum, term_t x, bool present, ulong position) {
  ${name}_add_digits(sum, digits_of_term(x), TERM_IS_FLOAT && TERM_SIZE == 8 ? 3 : 2, term_nonfinite(x));
}

INLINE void ${name}_merge(${name}_t* sum, const ${name}_t* later) {
  sum->nonfinite |= later->nonfinite;
  ROLLED for (int k = DIGITS; (k = digit_below(&later->nonzero, k)) >= 0;) {
    ${name}_add_limb(sum, LOWEST_LIMB + k, later->digits[k]);
  }
}

#if UNROUNDED
// See accumulators/unrounded.cl.
INLINE bool ${name}_is_exact(const ${name}_t* sum) { return true; }
INLINE uint ${name}_nonfinite(const ${name}_t* sum) { return sum->nonfinite; }
INLINE long ${name}_digit(const ${name}_t* sum, uint limb) { return ${name}_digit_at(sum, limb - LOWEST_LIMB); }
#else
#include "blocks/rounder.cl"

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

#if !SUMMARIZES
// It is too big to pass between work-items whole. See collectives/parts.cl.
#define TOTAL_HAS_PARTS
typedef long Part;
typedef DigitMask Parts;
// The flags come first, and then the digits from the top, since carries go up.
#define FIRST_PART DIGITS

INLINE int next_part(const Parts* parts, int p) { return digit_below(parts, p); }
INLINE Part no_part(void) { return 0; }
INLINE Part join_parts(Part a, Part b) { return a + b; }

INLINE Parts parts_in_group(const ${name}_t* sum, local Parts* shared) {
  if (local_id() == 0) *shared = (Parts){{0}};
  local_barrier();
  UNROLLED for (uint w = 0; w < MASK_WORDS; ++w) {
    if (sum->nonzero.words[w] != 0) atomic_or(&shared->words[w], sum->nonzero.words[w]);
  }
  local_barrier();
  const Parts parts = *shared;
  local_barrier();
  return parts;
}

INLINE Part part_of(const ${name}_t* sum, int p) {
  return p == FIRST_PART ? counts_of(sum->nonfinite) : ${name}_digit_at(sum, p);
}

INLINE void set_part(${name}_t* sum, int p, Part part) {
  if (p == FIRST_PART) {
    sum->nonfinite = flags_of(part);
  } else {
    ${name}_add_limb(sum, LOWEST_LIMB + p, part - ${name}_digit_at(sum, p));
  }
}
#endif
