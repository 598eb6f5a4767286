#pragma once
// One pass of a least-significant-digit radix sort, whose keys are the input `term`. It takes three
// launches, and no group waits for another: count_digits for each chunk, scan_digits, and move_by_digit.
#include "blocks/term_order.cl"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

#if LONG_INPUT
typedef ulong Slot;
#else
typedef uint Slot;
#endif

// A digit is a byte. Digits come in the order of `digit ^ flip`, which takes care of an integer's sign and
// of descending sorts at no cost for each key.
INLINE uint digit_of(term_t key, uint byte) {
  const ulong bits = TERM_IS_FLOAT ? order_of(key) : (term_word)key;
#if NVIDIA
  uint digit;
  if (TERM_SIZE == 8) {
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(digit) : "r"((uint)bits), "r"((uint)(bits >> 32)), "r"(byte));
    return digit % DIGITS;
  }
  __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(digit) : "r"((uint)bits), "r"(0x4440 | byte));
  return digit;
#else
  return (uint)((term_word)bits >> byte * DIGIT_BITS) % DIGITS;
#endif
}

// The first pass leaves absent keys behind, and tells the later ones how many remain.
INLINE ulong length_of_pass(ulong n, const global ulong* remaining) { return remaining ? *remaining : n; }

typedef ulong Prefix;
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b; }
#include "blocks/group_scan.cl"

// `counts` has a row for each digit and a column for each chunk. A group replaces each count of its row by
// the sum of those before it.
KERNEL scan_digits(OPERAND_PARAMETERS, uint chunks, global Slot* counts, global Slot* totals) {
  local GroupScanSpace space;
  global Slot* row = counts + group_id() * chunks;
  const uint each = (chunks + GROUP - 1) / GROUP;
  const uint first = local_id() * each;
  const uint end = min(first + each, chunks);
  ulong share = 0;
  for (uint c = first; c < end; ++c) share += row[c];
  ulong total;
  Slot before = group_exclusive_scan(share, &total, &space);
  for (uint c = first; c < end; ++c) {
    const Slot count = row[c];
    row[c] = before;
    before += count;
  }
  if (local_id() == 0) totals[group_id()] = total;
}
