#pragma once
// Global bins in doubles (see pairs.cl), which are far smaller than limbs. An atomic addition tells what the
// bin held, and so what was rounded away. The three arrays are known as limbs 0 to 2. The last has each bin's
// list of residues. A program that has such bins starts with pairs.cl.
#define LOW_LIMB 1
#define REST_LIMB 2

INLINE double add_to_limb(GlobalBins* sums, Bin bin, uint limb, double x) {
  include_limb(&sums->touched, limb);
  const double before = fetch_add_double(sums->words + limb * sums->stride + bin, x);
  return error_of(before, x, before + x);
}

INLINE void add_global_double(GlobalBins* sums, Bin bin, double x) {
  if (x == 0) return;
  if (TERM_SIZE < 8 || fabs(x) < LARGEST_ADDEND || !isfinite(x)) {
    x = add_to_limb(sums, bin, 0, x);
    // The high double alone keeps track of infinities and NaN.
    if (!(fabs(x) > 0)) return;
    x = add_to_limb(sums, bin, LOW_LIMB, x);
    if (x == 0) return;
  }
  include_limb(&sums->touched, REST_LIMB);
  global uint* rest = (global uint*)(sums->words + REST_LIMB * sums->stride + bin);
  const uint number = atomic_inc(sums->next_residue);
  atomic_max(rest + 1, size_of_residue(x));
  sums->residues[number] = residue_of(x, atomic_xchg(rest, number + 1));
}

// `units` has at most 53 bits.
INLINE void add_global_units(GlobalBins* sums, Bin bin, long units, uint place) {
  if (units != 0) add_global_double(sums, bin, ldexp((double)units, (int)place - UNIT_PLACE));
}

INLINE void add_global_term(GlobalBins* sums, Bin bin, term_t x) { add_global_double(sums, bin, term_decode(x)); }
