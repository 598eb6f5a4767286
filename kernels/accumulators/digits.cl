// A long integer of DIGITS signed 32-bit digits, the first of which is limb LOWEST_LIMB (see exact/limbs.cl).
// Carries are passed up at once, so the highest digit that is not zero gives its sign and size.
#include "exact/flag_counts.cl"
#include "exact/limbs.cl"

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
  if (IS_SUM && sum->nonfinite != 0) return;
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

INLINE void ${name}_merge(${name}_t* sum, const ${name}_t* later) {
  sum->nonfinite |= later->nonfinite;
  ROLLED for (int k = DIGITS; (k = digit_below(&later->nonzero, k)) >= 0;) {
    ${name}_add_limb(sum, LOWEST_LIMB + k, later->digits[k]);
  }
}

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
