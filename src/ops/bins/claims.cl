#pragma once
// Where bins far outnumber indices, one position with each index claims the bin and stands for it. So nothing
// is kept for the other bins. The claims are a hash table, which is all zeros before and after a call.
#include "bins/bin_numbers.cl"
#include "platform/atomics.cl"

// It has 2^bits entries, each 0, or one more than a position below some bits of its bin's hash. After them
// comes a word for each position, which is 1 if it has made a claim.
typedef struct {
  global uint* words;
  uint bits;
} Claims;

// The position that stands for the bin of position i. The answer stays the same until the claim is released.
// Atomics on one entry take turns, so it looks first for a bin that `may_be_common`.
INLINE uint claim_bin(const Operands* op, Claims claims, Bin bin, uint base, uint i, bool may_be_common) {
  const uint size = 1u << claims.bits;
  // Neighbouring bins, such as the columns of a row, stay together in eights.
  const uint hash = ((uint)(bin / 8) ^ (uint)((ulong)bin >> 35)) * 0x9e3779b1u;
  const uint tag = (hash << 3 | (uint)bin % 8) << claims.bits;
  for (uint entry = hash >> (32 - claims.bits) ^ (uint)bin % 8;; entry = (entry + 9) & (size - 1)) {
    uint owner = may_be_common ? peek(claims.words + entry) : 0;
    if (owner == 0) owner = atomic_cmpxchg(claims.words + entry, 0, tag | (i + 1));
    if (owner == 0) {
      claims.words[size + i] = 1;
      return i;
    }
    if ((owner ^ tag) >= size) continue;
    index_t other;
    index_load(op, (owner ^ tag) - 1, &other);
    if ((Bin)other - base == bin) return (owner ^ tag) - 1;
  }
}

// Returns the bin that position i stood for, or NO_BIN. Each of the n positions also clears a share of the table,
// which is much quicker than clearing its own entry.
INLINE Bin release_claim(const Operands* op, Claims claims, uint base, uint i, uint n) {
  const uint size = 1u << claims.bits;
  const uint has_claimed = claims.words[size + i];
  index_t index;
  index_load(op, i, &index);
  for (uint entry = i; entry < size; entry += n) claims.words[entry] = 0;
  if (!has_claimed) return NO_BIN;
  claims.words[size + i] = 0;
  return (Bin)index - base;
}
