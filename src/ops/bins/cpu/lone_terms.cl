#pragma once
// Most terms of a sparse scatter-add are alone in their bins. A lone work-item finds those with a Bloom filter,
// which is quicker than a hash table, and adds them to the result at once. A bin hashes to two bits of a word's
// lower half. If an index finds both set already, it sets them in the upper half too. The filter has a quarter
// as many words as the claims have entries, and is all zeros before and after a call.
#include "bins/claims.cl"

typedef struct {
  uint word;
  uint bits;
} FilterPlace;

INLINE FilterPlace place_in_filter(Claims claims, Bin bin) {
  const ulong hash = bin * 0x9e3779b97f4a7c15ul;
  return (FilterPlace){hash >> (66 - claims.bits), 1u << (hash >> 32) % 16 | 1u << (hash >> 36) % 16};
}

INLINE bool is_alone_in_bin(const global uint* filter, Claims claims, Bin bin) {
  const FilterPlace place = place_in_filter(claims, bin);
  return (~filter[place.word] >> 16 & place.bits) != 0;
}

// Returns whether every index is good.
INLINE bool fill_filter(const Operands* op, ulong n, ulong all_bins, uint base, Claims claims,
                        global uint* filter) {
  bool are_good = true;
  for (ulong i = 0; i < n; ++i) {
    index_t index;
    if (!index_load(op, i, &index)) continue;
    are_good &= (Bin)index - base < all_bins;
    const FilterPlace place = place_in_filter(claims, (Bin)index - base);
    const uint word = filter[place.word];
    filter[place.word] = word | place.bits << ((~word & place.bits) == 0 ? 16 : 0);
  }
  return are_good;
}

INLINE void clear_filter(Claims claims, global uint* filter) {
  for (ulong k = 0; k < 1u << (claims.bits - 2); ++k) filter[k] = 0;
}
