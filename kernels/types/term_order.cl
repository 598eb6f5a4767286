#pragma once
// Maps an element of the input `term` to an unsigned integer of its size that compares as the element does.
// Both zeros become one number, and so do all NaNs, the greatest. Subnormals count on every device.
INLINE term_word order_of(term_t x) {
  const term_word middle = (term_word)1 << (8 * TERM_SIZE - 1);
#if TERM_IS_FLOAT
  const term_word size = term_unsigned(x);
  return size > TERM_INFINITY ? 2 * middle - 1 : (term_negative(x) ? middle - size : middle + size);
#else
  return (term_word)x + (TERM_IS_SIGNED ? middle : 0);
#endif
}

#define HIGHEST_ORDER (~(term_word)0 >> 8 * (sizeof(term_word) - TERM_SIZE))

// The way back, which gives +0 and the standard quiet NaN.
INLINE term_t term_of_order(term_word order) {
  const term_word middle = (term_word)1 << (8 * TERM_SIZE - 1);
#if TERM_IS_FLOAT
  if (order == HIGHEST_ORDER) return TERM_NAN;
  return order >= middle ? order - middle : (middle - order) | TERM_SIGN;
#else
  return order - (TERM_IS_SIGNED ? middle : 0);
#endif
}
