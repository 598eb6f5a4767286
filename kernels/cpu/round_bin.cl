// A short cut for blocks/take_bin.cl, since a CPU with many bins spends as long rounding as adding.
// It must come ahead of that file.
#include "blocks/bin_store.cl"
#if RESULT_IS_FLOAT && !MEAN
#include "blocks/fixed_point.cl"
#define ROUNDS_NARROW_BINS 1

// Rounds and clears a bin if it fits in 128 bits, and otherwise leaves it.
INLINE bool take_narrow_bin(const Store* store, Bin bin, LimbRange stored, result_t* total) {
  const uint base = 32 * stored.first;
  const bool has_few_limbs = stored.first < stored.end && stored.end - stored.first <= 4;
  if (!has_few_limbs || !can_round(base, base + 65)) return false;
  Fixed sum = no_fixed();
  UNROLLED for (uint k = 0; k < 4; ++k) {
    const long limb = stored.first + k < stored.end ? *store_word(store, stored.first + k, bin) : 0;
    if (k >= 2 && abs(limb) >> (125 - 32 * k) != 0) return false;
    sum = add_fixed(sum, shifted(limb, 32 * k));
  }
  for (uint limb = stored.first; limb < stored.end; ++limb) *store_word(store, limb, bin) = 0;
  *total = round_fixed(sum, base);
  return true;
}
#endif
