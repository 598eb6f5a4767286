#pragma once
// Most terms of a sparse scatter-add are alone in their bins. A lone work-item finds those with two Bloom filters,
// which are quicker than a hash table: one of the bins that it has seen, and a small one of those that it may have
// seen twice. They follow the claims, and are all zeros before and after a call.
#include "bins/claims.cl"

typedef struct {
  global uint* seen;
  global uint* twice;
  // The positions of the terms that are not alone.
  global uint* others;
} Filters;

INLINE Filters filters_of(Claims claims, ulong n) {
  const uint entries = 1u << claims.bits;
  global uint* seen = claims.words + entries + n;
  return (Filters){seen, seen + entries / 4, seen + entries / 2};
}

INLINE ulong hash_of(Bin bin) { return bin * 0x9e3779b97f4a7c15ul; }
INLINE global uint* twice_word(Filters filters, Claims claims, ulong hash) { return filters.twice + (hash >> 4 >> (64 - claims.bits)); }
INLINE uint first_bit(ulong hash) { return 1u << (hash >> 27) % 32; }

INLINE bool is_alone_in_bin(Filters filters, Claims claims, Bin bin) {
  return (*twice_word(filters, claims, hash_of(bin)) & first_bit(hash_of(bin))) == 0;
}

// Returns whether every index is good.
INLINE bool fill_filters(const Operands* op, ulong n, ulong all_bins, uint base, Claims claims) {
  const Filters filters = filters_of(claims, n);
  Bin largest = 0;
  for (ulong i = 0; i < n; ++i) {
    index_t index;
    if (!index_load(op, i, &index)) continue;
    largest = max(largest, (Bin)index - base);
    const ulong hash = hash_of((Bin)index - base);
    global uint* word = filters.seen + (hash >> (66 - claims.bits));
    const uint bits = first_bit(hash) | 1u << (hash >> 32) % 32;
    if (UNLIKELY((~*word & bits) == 0)) *twice_word(filters, claims, hash) |= first_bit(hash);
    *word |= bits;
  }
  return largest < all_bins;
}

INLINE void clear_filters(Filters filters, Claims claims) {
  for (ulong k = 0; k < 5u << (claims.bits - 4); ++k) filters.seen[k] = 0;
}
