#pragma once
// How a tile learns how many keys of the earlier tiles have a digit: post_count(), and later count_earlier().
#include "platform/atomics.cl"
#include "sort/passes.cl"

typedef struct {
  // Of the whole input.
  const global Slot* totals;
  global Slot* of_tile;
#if NVIDIA
  Slot parity;
#else
  const global Slot* before_chunk;
  uint chunks;
#endif
} Census;

#if NVIDIA
// A decoupled look-back for each digit, as in Adinets and Merrill's Onesweep. See collectives/look_back.cl for what
// that counts on. Each pass writes every word, so the parity of the pass tells a new word from an old one.
#define PARITY_BIT ((Slot)1 << (8 * sizeof(Slot) - 1))
#define PREFIX_BIT (PARITY_BIT / 2)
// The tiles that are read at once. Values leave no registers for more.
#define WINDOW (WITH_VALUES ? 1 : 4)

INLINE Census census_of(Sort sort, Pass pass, const global Slot* totals, const global Slot* counts, global Slot* of_tiles) {
  return (Census){totals + pass.byte * DIGITS, of_tiles + (ulong)group_id() * DIGITS, pass.earlier % 2 == 0 ? PARITY_BIT : 0};
}

INLINE void post_count(Census census, uint digit, Slot count) {
  ((volatile global Slot*)census.of_tile)[digit] = census.parity | count;
}

INLINE Slot count_earlier(Census census, uint digit, uint own) {
  const volatile global Slot* word = census.of_tile + digit;
  Slot earlier = 0;
  bool is_known = false;
  for (uint unknown = group_id(); !is_known; unknown -= WINDOW, word -= WINDOW * DIGITS) {
    Slot seen[WINDOW];
    // Before tile 0 lies a prefix of 0.
    UNROLLED for (int k = 0; k < WINDOW; ++k) seen[k] = k < unknown ? word[-(k + 1) * DIGITS] : census.parity | PREFIX_BIT;
    UNROLLED for (int k = 0; k < WINDOW && !is_known; ++k) {
      while ((seen[k] & PARITY_BIT) != census.parity) seen[k] = word[-(k + 1) * DIGITS];
      earlier += seen[k] % PREFIX_BIT;
      is_known = (seen[k] & PREFIX_BIT) != 0;
    }
  }
  post_count(census, digit, PREFIX_BIT | (earlier + own));
  return earlier;
}
#else
// count_digits and scan_digits have found it all, so no group waits for another.
INLINE Census census_of(Sort sort, Pass pass, const global Slot* totals, const global Slot* counts, global Slot* of_tiles) {
  return (Census){totals, of_tiles + (ulong)group_id() * DIGITS, counts + group_id() / (uint)(sort.chunk / TILE), sort.chunks};
}

INLINE void post_count(Census census, uint digit, Slot count) {}

INLINE Slot count_earlier(Census census, uint digit, uint own) {
  return census.before_chunk[digit * census.chunks] + census.of_tile[digit];
}
#endif
