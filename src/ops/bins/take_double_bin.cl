#pragma once
// The take_bin of take_bin.cl, for the global bins of double_bins.cl.

INLINE result_t take_bin(const GlobalBins* sums, Bin bin, Status status, term_t extra, result_t existing,
                         ulong count, Output output) {
  long words[3];
  UNROLLED for (uint limb = 0; limb < 3; ++limb) {
    words[limb] = limb < status.end_limb ? sums->words[limb * sums->stride + bin] : 0;
  }
  UNROLLED for (uint limb = 0; limb < 3; ++limb) {
    if (words[limb] != 0) sums->words[limb * sums->stride + bin] = 0;
  }
  const double high = as_double(words[0]), low = as_double(words[LOW_LIMB]);
  const long rest = words[REST_LIMB];
  Gathered pair = {high, low, bound_of_residues(rest)};
  if (extra != 0) gather_part(&pair, term_decode(extra));
  result_t total;
  if (round_gathered(&pair, count, existing, &total)) return total;

  long limbs[DOUBLE_LIMBS] = {0};
  Gathered exact = {.limbs = limbs, .used = no_limbs()};
  ROLLED for (uint k = 0; k < 3; ++k) gather_part(&exact, k == 0 ? high : (k == 1 ? low : term_decode(extra)));
  if (exact.nonfinite == 0) gather_residues(&exact, sums->residues, rest);
  return round_gathered_limbs(&exact, count, existing);
}
