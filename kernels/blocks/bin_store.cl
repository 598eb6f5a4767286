#pragma once
// Where the groups of a bincount meet: 64-bit words in global memory, one plane of them for each limb.
// It is all zeros before and after a call, and only the planes that were added to are ever touched.
// Integer sums that may wrap, or cannot, have a single plane.
#include "blocks/bin_numbers.cl"
#include "platform/atomics.cl"
#if EXACT
#include "blocks/limbs.cl"
#endif

typedef struct {
  global long* words;
  ulong plane_size;
#if EXACT
  LimbRange touched;
  uint nonfinite;
#endif
  uint bad_block;
} Store;

INLINE Store open_store(global long* words, ulong plane_size) {
  Store store = {words, plane_size};
#if EXACT
  store.touched = no_limbs();
#endif
  return store;
}

#if EXACT
INLINE global long* store_word(const Store* store, uint limb, Bin bin) {
  return store->words + (limb - FIRST_LIMB) * store->plane_size + bin;
}

INLINE global uint* store_flags(const Store* store, Bin bin) {
  return (global uint*)store_word(store, FIRST_LIMB + LIMBS, bin);
}

INLINE void store_digit(Store* store, Bin bin, uint limb, long digit) {
  if (digit == 0) return;
  add_to_global(store_word(store, limb, bin), digit);
  include_limb(&store->touched, limb);
}

INLINE void store_digits(Store* store, Bin bin, Digits cut) {
  UNROLLED for (uint d = 0; d < 3; ++d) store_digit(store, bin, cut.limb + d, cut.digits[d]);
}

INLINE void store_term(Store* store, Bin bin, term_t x) {
  if (term_nonfinite(x) != 0) {
    atomic_or(store_flags(store, bin), term_nonfinite(x));
    store->nonfinite = 1;
  } else {
    store_digits(store, bin, digits_of_term(x));
  }
}
#else
INLINE void store_sum(Store* store, Bin bin, long sum) {
  if (sum != 0) add_to_global(store->words + bin, sum);
}

INLINE void store_term(Store* store, Bin bin, term_t x) { store_sum(store, bin, (long)x); }
#endif

// Merges what the work-items have met into `shared`, which must be cleared, and a barrier passed, beforehand.
INLINE void share_store(const Store* store, local Status* shared) {
#if EXACT
  if (store->touched.end != 0) {
    atomic_max(&shared->first_limb, ~store->touched.first);
    atomic_max(&shared->end_limb, store->touched.end);
  }
  if (store->nonfinite != 0) atomic_or(&shared->nonfinite, 1);
#endif
}

// After share_store and a barrier, tells the next launch what this group met.
INLINE void report_store(const Store* store, const local Status* shared, global Status* status) {
  if (store->bad_block != 0) atomic_max(&status->bad_block, store->bad_block);
#if EXACT
  if (local_id() == 0 && (shared->end_limb | shared->nonfinite) != 0) {
    atomic_max(&status->first_limb, shared->first_limb);
    atomic_max(&status->end_limb, shared->end_limb);
    if (shared->nonfinite != 0) atomic_or(&status->nonfinite, 1);
  }
#endif
}

INLINE void close_store(const Store* store, local Status* shared, global Status* status) {
  share_store(store, shared);
  if (EXACT) local_barrier();
  report_store(store, shared, status);
}
