#pragma once
// An exact sum in doubles: a high one, a low one that takes what the high one rounds away, and a linked list of
// the *residues* that the low one rounds away. Ordinary floats need only the first, and doubles the first two.
#include "bins/bin_value.cl"
#define REAL_SIZE 8
#define UNROUNDED 0
#include "accumulators/narrowing.cl"

// A link is 0, or one more than the number of a residue.
typedef struct {
  uint bits[2];
  uint link;
} Residue;

INLINE Residue residue_of(double value, uint link) {
  return (Residue){{as_ulong(value), as_ulong(value) >> 32}, link};
}

// A list has its link in the lower word, and in the upper the size of its largest residue.
INLINE uint size_of_residue(double value) { return as_ulong(fabs(value)) >> 32; }

// A list is slow to follow, and seldom matters. It has fewer than 2^31 residues.
INLINE double bound_of_residues(ulong list) { return list != 0 ? as_double(list | UINT_MAX) * 0x1p31 : 0; }

// A larger term might make a sum overflow, so it is all residue.
#define LARGEST_ADDEND 0x1p990

INLINE bool has_headroom(double value) { return fabs(value) < 0x1p1022; }

INLINE result_t rounded_pair(double high, double low) { return narrowed(last_sum(high, low)); }

// For a pair that has headroom, and a bound that is 0 or a normal number. False if the result is in doubt.
INLINE bool round_pair(double high, double low, double bound, uint count, result_t existing, result_t* result) {
#if MEAN
  *result = EMPTY_MEAN;
  if (count == 0) return true;
  const double sum = high + low;
  // The remainders below are exact unless they underflow.
  if (TERM_SIZE == 8 && sum != 0 && fabs(sum) < 0x1p-800) return false;
  low = error_of(high, low, sum);
  const double divisor = count;
  const double reciprocal = 1 / divisor;
  high = sum * reciprocal;
  bound *= reciprocal;
  const double remainder = fma(-high, divisor, sum);
  const double rest = remainder + low;
  const bool loses = error_of(remainder, low, rest) != 0 || (rest != 0 && fabs(rest) < 0x1p-960);
  low = rest * reciprocal;
  if (loses || fma(low, divisor, -rest) != 0) bound += 0x1p-1000;
#else
  const double added = result_decode(existing);
  if (UNLIKELY(!has_headroom(added))) return false;
  const double lost = error_of(high, added, high + added);
  high += added;
  if (low != 0 && error_of(low, lost, low + lost) != 0) bound += 0x1p-1000;
  low += lost;
#endif
  // This covers the roundings of `low`, here and above.
  if (bound != 0) bound = 2 * bound + fabs(low) * 0x1p-49;
  const result_t least = rounded_pair(high, low - bound);
  *result = updated(existing, least);
  return bound == 0 || least == rounded_pair(high, low + bound);
}

INLINE Digits digits_of_double(double value) {
  const ulong bits = as_ulong(value) & LONG_MAX;
  const uint step = max((uint)(bits >> 52), 1u) - 1;
  return digits_of(value < 0, bits - ((ulong)step << 52), step + UNIT_PLACE - 1074);
}

// Returns what is rounded away, which is not finite if the sum is not.
INLINE double add_double(double* sum, double x) {
  const double before = *sum;
  *sum += x;
  return error_of(before, x, *sum);
}

// The parts of a sum are gathered in a pair with a bound and, if that leaves a doubt, again in limbs.
#define DOUBLE_LIMBS 68
typedef struct {
  double high;
  double low;
  double bound;
  long* limbs;
  LimbRange used;
  uint nonfinite;
} Gathered;

INLINE void gather_part(Gathered* sum, double part) {
  if (sum->limbs == 0) {
    sum->bound += fabs(add_double(&sum->low, add_double(&sum->high, part)));
  } else if (!isfinite(part)) {
    sum->nonfinite |= nonfinite_of(part);
  } else {
    const Digits cut = digits_of_double(part);
    UNROLLED for (uint d = 0; d < 3; ++d) sum->limbs[cut.limb + d] += cut.digits[d];
    include_digits(&sum->used, cut);
  }
}

INLINE void gather_residues(Gathered* sum, const global Residue* residues, uint link) {
  for (; link != 0; link = residues[link - 1].link) {
    gather_part(sum, as_double(upsample(residues[link - 1].bits[1], residues[link - 1].bits[0])));
  }
}

INLINE bool round_gathered(const Gathered* pair, uint count, result_t existing, result_t* result) {
  const double bound = pair->bound == 0 ? 0 : pair->bound + 0x1p-1000;
  const bool is_finite = has_headroom(pair->high) && has_headroom(bound);
  return is_finite && round_pair(pair->high, pair->low, bound, count, existing, result);
}

INLINE result_t round_gathered_limbs(Gathered* exact, uint count, result_t existing) {
  gather_part(exact, result_decode(existing));
  Rounder rounder = start_rounding();
  ROLLED for (uint limb = exact->used.first; limb < exact->used.end; ++limb)
    feed(&rounder, limb, exact->limbs[limb]);
  return updated(existing, bin_value(rounder, exact->used.end, exact->nonfinite, count));
}
