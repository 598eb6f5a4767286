#pragma once
#include "sort/digits.cl"

#define ALL_ITEMS (~0u >> (32 - ITEMS))

INLINE void count_keys(const term_t* keys, uint present, uint byte, local uint* counters) {
  // A condition costs each atomic a branch.
  if (present == ALL_ITEMS) {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) atomic_inc(&counters[digit_of(keys[k], byte)]);
  } else {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      if (has_bit(present, k)) atomic_inc(&counters[digit_of(keys[k], byte)]);
    }
  }
}

// Also leaves in `before_tiles` how often each digit occurs in the chunk before each tile.
KERNEL count_digits(OPERAND_PARAMETERS, ulong n, const global ulong* remaining, uint byte,
                    ulong chunk, global Slot* counts, global uint* before_tiles) {
  const Operands op = OPERANDS;
  local uint counters[DIGITS];
  for (uint digit = local_id(); digit < DIGITS; digit += GROUP) counters[digit] = 0;

  const ulong length = length_of_pass(n, remaining);
  for (ulong start = group_id() * chunk; start < chunk_end(group_id(), chunk, n); start += TILE) {
    term_t keys[ITEMS];
    const uint present = term_load_tile(&op, start, max(start, length), keys);
    local_barrier();
    for (uint digit = local_id(); digit < DIGITS; digit += GROUP) {
      before_tiles[start / TILE * DIGITS + digit] = counters[digit];
    }
    local_barrier();
    count_keys(keys, present, byte, counters);
  }
  local_barrier();
  for (uint digit = local_id(); digit < DIGITS; digit += GROUP) {
    counts[digit * group_count() + group_id()] = counters[digit];
  }
}
