#pragma once
// Adds up the work-items' private bins. A work-item has its range of bins to itself, so this takes no
// atomics.
#include "bins/cpu/bin_tile.cl"
#include "bins/finish_bins.cl"

typedef struct {
  // The first one's. Each of the others lies `stride` words further on.
  PrivateBins bins;
  ulong stride;
  uint count;
  uint band_count;
} Owners;

INLINE void empty_word(GlobalBins* sums, uint bin, uint place, long value) {
#if EXACT
  if (value == 0) return;
  const Digits cut = digits_of_signed(value, place);
  UNROLLED for (uint d = 0; d < 3; ++d) {
    if (cut.digits[d] != 0) *global_word(sums, cut.limb + d, bin) += cut.digits[d];
  }
  include_digits(&sums->touched, cut);
#else
  sums->words[bin] = (ulong)sums->words[bin] + value;
#endif
}

// Moves a bin to the global bins.
INLINE void empty_bin(Owners owners, uint bin, GlobalBins* sums) {
  ROLLED for (uint band = 0; band < owners.band_count; ++band) {
    UNROLLED for (uint part = 0; part < PARTS; ++part) {
      const uint place = *lowest_place(&owners.bins) + 32 * band + part * PART_BITS;
      const global long* word = owners.bins.words + ((ulong)band * owners.bins.count + bin) * PARTS + part;
      long sum = 0;
      ROLLED for (uint owner = 0; owner < owners.count; ++owner, word += owners.stride) {
        const long earlier = sum;
        if (UNLIKELY(add_overflows(earlier, *word, &sum)) && EXACT) {
          empty_word(sums, bin, place, earlier);
          sum = *word;
        }
      }
      empty_word(sums, bin, place, sum);
    }
  }
}

INLINE void finish_private_range(const Operands* op, Owners owners, uint first, uint end, ulong first_cell,
                                 const GlobalBins* sums, Status status, Output output) {
  for (uint bin = first; bin < end; ++bin) {
    GlobalBins own = open_global_bins(sums->words, sums->stride);
    empty_bin(owners, bin, &own);
    Status met = status;
#if EXACT
    met.first_limb = max(status.first_limb, ~own.touched.first);
    met.end_limb = max(status.end_limb, own.touched.end);
#endif
    finish_bin(op, &own, bin, first_cell + bin, met, output);
  }
}

#define OWNER_PARAMETERS global long* private_words, ulong private_stride, uint owner_count, uint band_count
#define OWNERS {{private_words, stride, stride * band_count}, private_stride, owner_count, band_count}

#if EMPTIES_PRIVATE_BINS
KERNEL empty_private_bins(OPERAND_PARAMETERS, ulong stride, ulong chunk, global long* words,
                          global SharedStatus* shared, OWNER_PARAMETERS) {
  local Status status;
  status = (Status){0, 0, 0, 0};
  GlobalBins sums = open_global_bins(words, stride);
  const Owners owners = OWNERS;
  for (uint bin = group_id() * chunk; bin < chunk_end(group_id(), chunk, stride); ++bin)
    empty_bin(owners, bin, &sums);
  close_global_bins(&sums, &status, shared);
}
#elif !IN_ONE_LAUNCH
KERNEL finish_private_bins(OPERAND_PARAMETERS, ulong first_bin, ulong stride, ulong chunk, global long* words,
                           global SharedStatus* shared, OWNER_PARAMETERS, FINISH_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status status;
  const Output output = start_finishing(&op, shared, all_groups(), &status, FINISH_ARGUMENTS);
  const GlobalBins sums = open_global_bins(words, stride);
  const Owners owners = OWNERS;
  finish_private_range(&op, owners, group_id() * chunk, chunk_end(group_id(), chunk, stride), first_bin,
                       &sums, status, output);
}
#endif
