#pragma once
// Most floats that are added to a large table are alone in their bins, and one addition rounds those correctly.
// Two Bloom filters find them, which spares a second visit to the table: one of the bins that have been seen, and
// a small one of those that may have been seen twice.
#include "bins/bin.cl"

#define LONE_AHEAD 32

INLINE ulong hash_of(Bin bin) { return bin * 0x9e3779b97f4a7c15ul; }
INLINE uint first_bit(ulong hash) { return 1u << (hash >> 27) % 32; }

// Adds the lone terms unless an index is bad. It leaves the positions of the others in `others`, after which it
// needs room for two words for each term, and returns their number.
INLINE uint add_lone_terms(const Operands* op, ulong n, Bin all_bins, uint base, bool may_write, global uint* others) {
  // There are at least 16 terms.
  const uint shift = clz(n) + 1;
  global uint* seen = others + n;
  global uint* twice = seen + n;
  for (ulong k = 0; k < n; ++k) seen[k] = 0;
  for (ulong k = 0; k < n / 8; ++k) twice[k] = 0;
  for (ulong i = 0; i < n; ++i) {
    index_t index;
    may_write &= index_load(op, i, &index) & ((Bin)index - base < all_bins);
    const ulong hash = hash_of((Bin)index - base);
    const uint bits = first_bit(hash) | 1u << (hash >> 32) % 32;
    if (UNLIKELY((~seen[hash >> shift] & bits) == 0)) twice[hash >> shift >> 3] |= first_bit(hash);
    seen[hash >> shift] |= bits;
  }
  uint count = 0;
  for (; !may_write && count < n; ++count) others[count] = count;
  for (ulong i = 0; may_write && i < n; ++i) {
    index_t index;
    index_load(op, min(i + LONE_AHEAD, n - 1), &index);
    prefetch_line(result_at(op, (Bin)index - base));
    index_load(op, i, &index);
    term_t x;
    term_load(op, i, &x);
    const Bin bin = (Bin)index - base;
    const ulong hash = hash_of(bin);
    const result_t total = result_encode(term_decode(x) + result_decode(*result_at(op, bin)));
    const bool is_ordinary = result_unsigned(total) - 1 < RESULT_INFINITY - 1;
    if (UNLIKELY(!is_ordinary || (twice[hash >> shift >> 3] & first_bit(hash)) != 0)) {
      others[count++] = i;
    } else {
      *result_at(op, bin) = total;
    }
  }
  return count;
}
