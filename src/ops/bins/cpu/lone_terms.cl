#pragma once
// Most floats that are added to a large table are alone in their bins, and one addition rounds those correctly.
// A Bloom filter finds them. A bin has two bits in the lower half of a word, and the upper half repeats the bits
// that were met again.
#include "bins/cpu/blocks.cl"

typedef struct __attribute__((aligned(64))) {
  uint words[BLOCK];
  uint bits[BLOCK];
} Hashes;

// The filter has 2^(32 - shift) words.
INLINE void hash_block(const Block* block, ulong count, uint shift, Hashes* hashes) {
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    const uint hash = block->bins[k] * 0x9e3779b1u;
    hashes->words[k] = hash >> shift;
    hashes->bits[k] = 1u << (hash >> (shift - 4)) % 16 | 1u << (hash >> (shift - 8)) % 16;
  }
}

// False if a term has no bin.
INLINE bool fill_filter(const Operands* op, Terms terms, uint shift, global uint* filter) {
  for (ulong k = 0; k <= UINT_MAX >> shift; ++k) filter[k] = 0;
  uint highest = 0;
  for (ulong start = 0; start < terms.n; start += BLOCK) {
    const ulong count = min(terms.n - start, (ulong)BLOCK);
    prefetch_block(op, terms, start);
    Block block;
    load_block(op, terms, start, count, &block);
    OVER_BLOCK for (ulong k = 0; k < count; ++k) highest = max(highest, block.bins[k]);
    Hashes hashes;
    hash_block(&block, count, shift, &hashes);
#pragma unroll 4
    for (ulong k = 0; k < count; ++k) {
      const uint word = filter[hashes.words[k]], bits = hashes.bits[k];
      filter[hashes.words[k]] = word | bits | (word & bits) << 16;
    }
  }
  return highest != terms.no_bin;
}

// A bit for each term of a block that may share its bin.
INLINE ulong find_others(const Operands* op, Terms terms, ulong start, uint shift, const global uint* filter) {
  const ulong count = min(terms.n - start, (ulong)BLOCK);
  Block block;
  load_block(op, terms, start, count, &block);
  Hashes hashes;
  hash_block(&block, count, shift, &hashes);
  for (ulong k = 0; k < count; ++k) hashes.words[k] = filter[hashes.words[k]];
  ulong others = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) others |= (ulong)((~hashes.words[k] >> 16 & hashes.bits[k]) == 0) << k;
  return others;
}

// Adds the lone terms, of at most 2^24, and returns the others. `space` has 8 bytes for each block, and 12
// for each term.
INLINE Terms add_lone_terms(const Operands* op, Terms terms, bool may_write, global ulong* space) {
  const uint shift = clz((uint)(terms.n - 1) | 1);
  global uint* left = (global uint*)(space + (terms.n + BLOCK - 1) / BLOCK);
  global uint* filter = left + terms.n;
  may_write = may_write && fill_filter(op, terms, shift, filter);
  uint listed = 0;
  for (; !may_write && listed < terms.n; ++listed) left[listed] = listed;
  // The table's lines will push the filter out of the cache.
  for (ulong start = 0; may_write && start < terms.n; start += BLOCK) {
    space[start / BLOCK] = find_others(op, terms, start, shift, filter);
  }
  for (ulong start = 0; may_write && start < terms.n; start += BLOCK) {
    const ulong count = min(terms.n - start, (ulong)BLOCK);
    const ulong ahead = min(start + BLOCK, terms.n - count);
    const ulong others = space[start / BLOCK];
#pragma unroll 4
    for (ulong k = 0; k < count; ++k) {
      index_t index;
      term_t x;
      index_load(op, ahead + k, &index);
      prefetch_line(result_at(op, (Bin)index - terms.base));
      index_load(op, start + k, &index);
      term_load(op, start + k, &x);
      global result_t* cell = result_at(op, (Bin)index - terms.base);
      const result_t total = result_encode(term_decode(x) + result_decode(*cell));
      if (UNLIKELY((others >> k & 1) != 0 || result_unsigned(total) - 1 >= RESULT_INFINITY - 1)) {
        left[listed++] = start + k;
      } else {
        *cell = total;
      }
    }
  }
  terms.n = listed;
  terms.left = left;
  return terms;
}
