#pragma once
// An integer total in 128 bits, which is enough to tell whether it fits the result.
#include "faults/fault.cl"

typedef struct {
  ulong low;
  ulong high;
} IntegerTotal;

// For an integer of any type.
#define INTEGER_TOTAL(x) ((IntegerTotal){(x), -(ulong)((x) < 0)})

INLINE IntegerTotal add_totals(IntegerTotal a, IntegerTotal b) {
  const ulong low = a.low + b.low;
  return (IntegerTotal){low, a.high + b.high + (low < a.low)};
}

// What a limb of a sum of integers is worth. See exact/limbs.cl.
INLINE IntegerTotal total_of_limb(uint limb, long value) {
  const uint k = limb - UNIT_PLACE / 32;
  const ulong upper = k == 0 ? value >> 63 : (k == 1 ? value >> 32 : value);
  return (IntegerTotal){k < 2 ? (ulong)value << 32 * k : 0, upper};
}

// The total wraps if there is no record to report in.
INLINE result_t integer_result(IntegerTotal total, global Fault* overflow) {
  const ulong extension = RESULT_IS_SIGNED ? (long)total.low >> 63 : 0;
  if (UNLIKELY(total.high != extension && overflow != 0)) report_overflow(overflow);
  return (result_t)total.low;
}
