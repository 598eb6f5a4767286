#pragma once
// What users' kernels and the host's share in global memory.

typedef struct {
  ulong needed_;
  ulong capacity_;
  // Only without 64-bit atomics.
  uint taken_;
} cltally_list;

// A row for each bin follows: a word of nonfinite flags, the sum of the positive terms, and that of the
// negative ones. Each sum is an integer of `limbs_` words, so a term never borrows and nothing overflows.
typedef struct {
  ulong count_;
  uint first_limb_;
  uint limbs_;
  // Of the bins that do not exist: how far below 0 the lowest was, and 1 + the highest. Both saturate.
  uint below_;
  uint beyond_;
  // Whether a double was offered to bins of floats.
  uint too_wide_;
} cltally_bins;

CLTALLY_INLINE_ global uint* cltally_row_(global cltally_bins* bins, ulong bin) {
  return (global uint*)(bins + 1) + bin * (1 + 2 * bins->limbs_);
}

// Adds to a long integer from its word `w` on. The sum is right once every addition is done.
CLTALLY_INLINE_ void cltally_add_to_words_(global uint* words, uint count, uint w, ulong value) {
  for (; value != 0 && w < count; ++w) {
    const uint digit = (uint)value;
    value >>= 32;
    if (digit != 0) value += atomic_add(words + w, digit) > ~digit;
  }
}
