#pragma once
// The exact square of a term. Its place is twice the term's, so its limbs have numbers of their own.
#include "exact/limbs.cl"

#define SUM_DIGITS (TERM_DIGITS > 32 ? 3 : 2)
#define SQUARE_DIGITS (TERM_DIGITS > 32 ? 5 : 3)

typedef struct {
  uint limb;
  uint digits[5];
} Square;

INLINE Square square_of(ulong magnitude, uint place) {
  const Digits low = digits_of(false, magnitude * magnitude, 2 * place);
  const Digits high = digits_of(false, TERM_DIGITS > 32 ? mul_hi(magnitude, magnitude) : 0, 2 * place);
  return (Square){low.limb, {low.digits[0], low.digits[1], low.digits[2] | high.digits[0], high.digits[1], high.digits[2]}};
}
