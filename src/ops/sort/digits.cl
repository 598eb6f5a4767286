#pragma once
// A least-significant-digit radix sort, whose keys are the input `term`. count_digits counts them in each chunk,
// scan_digits adds those counts up, and move_by_digit makes one pass.
#include "types/term_order.cl"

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

// A byte needs no pass if this is the same there for all keys. Copies of an integer's sign leave it so.
INLINE term_word telling_bits(term_t key) {
  if (TERM_IS_FLOAT) return order_of(key);
  const bool is_negative = TERM_IS_SIGNED && order_of(key) <= HIGHEST_ORDER / 2;
  return key ^ (is_negative ? HIGHEST_ORDER >> DIGIT_BITS : 0);
}

// What the others are compared with.
INLINE term_word first_telling_bits(const Operands* op, ulong n) {
  term_t key = 0;
  if (n != 0) term_load(op, 0, &key);
  return telling_bits(key);
}

// A bit for each byte that is not 0.
INLINE uint bytes_in(term_word bits) {
  uint bytes = 0;
  UNROLLED for (uint byte = 0; byte < TERM_SIZE; ++byte) bytes |= ((uchar)(bits >> byte * DIGIT_BITS) != 0) << byte;
  return bytes;
}

typedef ulong Prefix;
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b; }
#include "collectives/group_scan.cl"

// `counts` has a row for each digit and a column for each chunk. A group replaces each count of its row by
// the sum of those before it. `varying` may be null. See sort/passes.cl.
KERNEL scan_digits(OPERAND_PARAMETERS, uint chunks, global Slot* counts, global Slot* totals, global uint* varying) {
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

  if (varying == 0 || group_id() != 0) return;
  uint bytes = 0;
  for (uint c = first; c < end; ++c) bytes |= varying[1 + c];
  if (bytes != 0) atomic_or(varying, bytes);
}
