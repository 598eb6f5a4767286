#pragma once
// Where bins far outnumber indices, one position with each index claims the bin and stands for it. So nothing
// is kept for the other bins. The claims are a hash table, which is all zeros before and after a call.
#include "bins/bin_numbers.cl"
#include "platform/atomics.cl"

// It has 2^bits entries, each 0 or one more than a position. After them comes a word for each position, which
// is 0 or one more than the number of its entry.
typedef struct {
  global uint* words;
  uint bits;
} Claims;

INLINE uint first_entry(Claims claims, Bin bin) {
  // Neighbouring bins, such as the columns of a row, stay together in eights.
  const uint mixed = ((uint)(bin / 8) ^ (uint)((ulong)bin >> 35)) * 0x9e3779b1u;
  return (mixed >> (32 - claims.bits)) ^ (uint)bin % 8;
}

// The position that stands for the bin of position i. The answer stays the same until the claim is released.
INLINE uint claim_bin(const Operands* op, Claims claims, Bin bin, uint base, uint i) {
  const uint size = 1u << claims.bits;
  for (uint entry = first_entry(claims, bin);; entry = (entry + 9) & (size - 1)) {
    uint owner = peek(claims.words + entry);
    const bool is_alone = GROUP == 1 && group_count() == 1;
    if (owner == 0 && !is_alone) owner = atomic_cmpxchg(claims.words + entry, 0, i + 1);
    if (owner == 0) {
      if (is_alone) claims.words[entry] = i + 1;
      claims.words[size + i] = entry + 1;
      return i;
    }
    index_t other;
    index_load(op, owner - 1, &other);
    if ((Bin)other - base == bin) return owner - 1;
  }
}

// Returns the bin that position i stood for, or NO_BIN.
INLINE Bin release_claim(const Operands* op, Claims claims, uint base, uint i) {
  global uint* entry = claims.words + (1u << claims.bits) + i;
  const uint claimed = *entry;
  if (claimed == 0) return NO_BIN;
  claims.words[claimed - 1] = *entry = 0;
  index_t index;
  index_load(op, i, &index);
  return (Bin)index - base;
}
