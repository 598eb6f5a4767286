#pragma once
// i / divisor, for a divisor that is known only at run time. `reciprocal` is (2^64 - 1) / divisor, which
// gives the quotient with two multiplications unless i `is_long`: 2^32 - 1 or more.
INLINE ulong quotient(ulong i, ulong divisor, ulong reciprocal, bool is_long) {
  if (is_long) return i / divisor;
  const uint next = (uint)i + 1;
  return ((reciprocal >> 32) * next + ((ulong)(uint)reciprocal * next >> 32)) >> 32;
}
