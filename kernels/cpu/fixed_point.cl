#pragma once
// Terms as 64-bit integers, in a form that vectorises. A wide significand makes two parts.
#define PARTS (TERM_DIGITS > 32 ? 2 : 1)
#define PART_BITS ((TERM_DIGITS + PARTS - 1) / PARTS)

// Part `part` of the term, times 2^shift. Its unit has place term_place(x) - shift + part * PART_BITS.
INLINE long fixed_part(term_t x, uint part, uint shift) {
  const term_word magnitude = term_magnitude(x);
  const uint bits = PARTS == 1 ? magnitude : (magnitude >> part * PART_BITS) & (~0u >> (32 - PART_BITS));
#if PART_BITS < 32
  const int value = term_negative(x) ? -(int)bits : (int)bits;
#else
  const long value = term_negative(x) ? -(long)bits : (long)bits;
#endif
  return (ulong)(long)value << shift;
}
