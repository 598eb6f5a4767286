#pragma once
// The monoid that a tile is scanned with: the total since the last tail, then the number of tails. It is
// packed into words, so that no padding is shuffled or stored.
#define TOTAL_WORDS (PREFIX_WORDS - TAIL_WORDS)

typedef struct __attribute__((aligned(PREFIX_WORDS % 4 == 0 ? 16 : (PREFIX_WORDS % 2 == 0 ? 8 : 4)))) {
  uint words[PREFIX_WORDS];
} Prefix;

typedef union {
  Total whole;
  uint words[(sizeof(Total) + 3) / 4];
} TotalWords;

#if TAIL_WORDS == 2
typedef ulong Tails;
#else
typedef uint Tails;
#endif

INLINE Prefix prefix_of(Total total, Tails tails) {
  TotalWords parts;
  parts.words[0] = 0;
  parts.whole = total;
  Prefix prefix;
  UNROLLED for (uint w = 0; w < PREFIX_WORDS; ++w) {
    prefix.words[w] = w < TOTAL_WORDS ? parts.words[w] : (uint)((ulong)tails >> 32 * (w - TOTAL_WORDS));
  }
  return prefix;
}

INLINE Total total_in(Prefix prefix) {
  TotalWords parts;
  UNROLLED for (uint w = 0; w < sizeof(parts) / 4; ++w) {
    parts.words[w] = w < TOTAL_WORDS ? prefix.words[w] : 0;
  }
  return parts.whole;
}

INLINE Tails tails_in(Prefix prefix) {
  ulong tails = 0;
  UNROLLED for (uint w = TOTAL_WORDS; w < PREFIX_WORDS; ++w) {
    tails |= (ulong)prefix.words[w] << 32 * (w - TOTAL_WORDS);
  }
  return tails;
}

INLINE Prefix no_prefix(void) { return prefix_of(no_total(), 0); }

// Where only their presence matters, tails are not added, since a long input could wrap their number to 0.
INLINE Prefix extend(Prefix a, Prefix b) {
  const Total total = tails_in(b) != 0 ? total_in(b) : combine(total_in(a), total_in(b));
  return prefix_of(total, COUNTS_TAILS ? tails_in(a) + tails_in(b) : tails_in(a) | tails_in(b));
}

#include "blocks/group_scan.cl"
