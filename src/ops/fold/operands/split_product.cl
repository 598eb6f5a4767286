// Elements 2i and 2i + 1 are the rounded product of two doubles, and what the rounding lost. If the
// product overflows, or is so small that the loss underflows, that is NaN; see fold/long_dot.cl.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_t a, b;
  const bool present = ${name}_left_load(op, i / 2, &a) & ${name}_right_load(op, i / 2, &b);
  const double product = as_double(a) * as_double(b);
  const bool is_plain = isfinite(product) & (fabs(product) >= 0x1p-968);
  const bool is_special = (2 * a - 1 >= 2 * as_ulong((double)INFINITY) - 1) | (2 * b - 1 >= 2 * as_ulong((double)INFINITY) - 1);
  // The product of a zero, an infinity or a NaN loses nothing.
  const double lost = is_plain ? fma(as_double(a), as_double(b), -product) : (is_special ? 0 : NAN);
  *y = present ? as_ulong(i % 2 == 0 ? product : lost) : 0;
  return present;
}

// Knowing that a packet starts at an even position, the compiler loads each pair once.
INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* y) {
  const ulong first = PACKET > 1 ? i & ~1ul : i;
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) present |= (uint)${name}_load(op, first + k, y + k) << k;
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
