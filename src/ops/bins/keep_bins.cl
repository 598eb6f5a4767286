// In place of bins/finish_bins.cl: adds each of the global bins, unrounded, to an accumulator's planes
// (src/stream/planes.hpp), and clears it. They must span the limbs that the totals need.
#include "bins/global_bins.cl"
#include "exact/flag_counts.cl"

INLINE long take_word(const GlobalBins* sums, LimbRange used, uint limb, Bin bin) {
  const long value = limb >= used.first && limb < used.end ? *global_word(sums, limb, bin) : 0;
  if (value != 0) *global_word(sums, limb, bin) = 0;
  return value;
}

// `cell` is in plane 0. The global bins may have words outside the kept limbs, but only such as carry into
// them.
INLINE void keep_limbs(const GlobalBins* sums, LimbRange used, Bin bin, global long* cell, ulong cells,
                       LimbRange kept) {
  long carry = 0;
  uint limb = min(used.first, kept.first);
  for (; limb + 1 < kept.end; ++limb) {
    long value = carry + take_word(sums, used, limb, bin);
    if (limb >= kept.first) {
      global long* word = cell + (1 + limb - kept.first) * cells;
      value += *word;
      *word = (int)value;
    }
    carry = (value - (int)value) >> 32;
  }
  ulong top = carry;
  for (uint k = 0; limb + k < used.end; ++k) {
    const ulong value = take_word(sums, used, limb + k, bin);
    top += k < 2 ? value << 32 * k : 0;
  }
  if (kept.first < kept.end) cell[(kept.end - kept.first) * cells] += top;
}

KERNEL keep_bins(OPERAND_PARAMETERS, ulong bins, ulong first_bin, ulong stride, ulong chunk,
                 global long* words, global SharedStatus* shared, global long* planes, uint first_kept,
                 uint end_kept, REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status taken;
  const Status status = take_status(shared, all_groups(), &taken);
  if (get_global_id(0) == 0) report_bad_index(&op, status.bad_block, REPORT_ARGUMENTS);
  const GlobalBins sums = open_global_bins(words, stride);
  const LimbRange used = {~status.first_limb, status.end_limb};

  const ulong end = chunk_end(group_id(), chunk, stride);
  for (ulong bin = group_id() * chunk + local_id(); bin < end; bin += GROUP) {
    global long* cell = planes + first_bin + bin;
    if (status.nonfinite != 0) {
      *cell |= counts_of(*global_flags(&sums, bin));
      *global_flags(&sums, bin) = 0;
    }
    keep_limbs(&sums, used, bin, cell, bins, (LimbRange){first_kept, end_kept});
  }
}
