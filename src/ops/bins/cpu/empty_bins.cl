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

// Rounds a bin that is all in one band of the private bins, whose unit has place `base`. False if it cannot.
INLINE bool round_private_bin(Owners owners, uint bin, uint base, result_t existing, Output output,
                              result_t* total) {
  long parts[PARTS];
  bool overflows = false;
  UNROLLED for (uint part = 0; part < PARTS; ++part) {
    const global long* word = owners.bins.words + (ulong)bin * PARTS + part;
    parts[part] = *word;
    ROLLED for (uint owner = 1; owner < owners.count; ++owner) {
      overflows |= add_overflows(parts[part], word[owner * owners.stride], parts + part);
    }
  }
  if (overflows) return false;
#if RESULT_IS_FLOAT
  Fixed sum = shifted(parts[0], 0);
  if (PARTS == 2) sum = add_fixed(sum, shifted(parts[PARTS - 1], PART_BITS));
  return round_quickly(sum, base, existing, total);
#else
  *total = narrowed(add_totals(INTEGER_TOTAL(parts[0]), INTEGER_TOTAL(existing)), output.overflow);
  return true;
#endif
}

#define ROUNDED_BLOCK 32
#if RESULT_IS_FLOAT && RESULT_SIZE == 8 && defined(cl_khr_fp64)
#define ROUNDS_BLOCKS (!MEAN)
#else
#define ROUNDS_BLOCKS (!MEAN && (!RESULT_IS_FLOAT || (RESULT_SIZE == 4 && PARTS == 1)))
#endif

#if ROUNDS_BLOCKS
// The same for a block of bins, in loops without branches. Returns a bit for each that is left to do: those that
// are not that simple or, if the result is added to, not empty.
INLINE uint round_private_block(Owners owners, uint first, uint base, const GlobalBins* sums, Status status,
                                Output output, global result_t* out) {
  long unusual[ROUNDED_BLOCK] = {0};
#if EXACT
  if (base < UNIT_PLACE - 126 || base > UNIT_PLACE + 127) return UINT_MAX;
  for (ulong k = 0; k < ROUNDED_BLOCK && status.nonfinite != 0; ++k) unusual[k] = *global_flags(sums, first + k);
  ROLLED for (uint limb = ~status.first_limb; limb < status.end_limb; ++limb) {
    for (ulong k = 0; k < ROUNDED_BLOCK; ++k) unusual[k] |= global_word(sums, limb, first)[k];
  }
#else
  for (ulong k = 0; k < ROUNDED_BLOCK; ++k) unusual[k] = sums->words[first + k];
#endif
  long parts[ROUNDED_BLOCK * PARTS] = {0};
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    const global long* words = owners.bins.words + owner * owners.stride + (ulong)first * PARTS;
    for (ulong k = 0; k < ROUNDED_BLOCK; ++k) {
      UNROLLED for (ulong w = k * PARTS; w < (k + 1) * PARTS; ++w) {
        // Numbers below 2^62 add without overflow.
        parts[w] = (ulong)parts[w] + words[w];
        if (EXACT) unusual[k] |= ((ulong)parts[w] + (1ul << 62) | (ulong)words[w] + (1ul << 62)) >> 63;
      }
    }
  }
  uint left = 0;
  VECTORISED for (uint k = 0; k < ROUNDED_BLOCK; ++k) {
    const long sum = output.adds ? parts[k * PARTS] | parts[k * PARTS + PARTS - 1] : 0;
    left |= (uint)((unusual[k] | sum) != 0) << k;
  }
  if (output.adds) return left;
  for (ulong k = 0; k < ROUNDED_BLOCK; ++k) {
#if !RESULT_IS_FLOAT
    out[k] = (result_t)parts[k];
#elif RESULT_SIZE == 4
    out[k] = as_uint((float)parts[k] * as_float((base + 127 - UNIT_PLACE) << 23));
#else
    // Two doubles hold the sum exactly, so adding them rounds it once.
    const uint shift = PARTS == 2 ? PART_BITS : 0;
    const long low = PARTS == 2 ? parts[k * PARTS] : 0;
    const long high = parts[k * PARTS + PARTS - 1] + (low >> shift);
    const long rest = (high & 0x7ff) << shift | (low & ((1l << shift) - 1));
    const double sum = (double)(high >> 11) * (double)(1l << (11 + shift)) + (double)rest;
    out[k] = as_ulong(sum * as_double((ulong)(base + 1023 - UNIT_PLACE) << 52));
#endif
  }
  return left;
}
#endif

INLINE void finish_private_bin(const Operands* op, Owners owners, uint bin, ulong cell, const GlobalBins* sums,
                               Status status, Output output) {
  const result_t existing = existing_at(op, output, cell);
  result_t total;
  const bool is_plain = owners.band_count == 1 && is_clear(sums, bin, status);
  if (UNLIKELY(!is_plain || !round_private_bin(owners, bin, *lowest_place(&owners.bins), existing, output, &total))) {
    GlobalBins own = open_global_bins(sums->words, sums->stride);
    empty_bin(owners, bin, &own);
#if EXACT
    status.first_limb = max(status.first_limb, ~own.touched.first);
    status.end_limb = max(status.end_limb, own.touched.end);
#endif
    total = take_bin(&own, bin, status, 0, existing, count_at(op, cell), output);
  }
  write_total(op, output, cell, existing, total);
}

INLINE void finish_private_range(const Operands* op, Owners owners, uint first, uint end, ulong first_cell,
                                 const GlobalBins* sums, Status status, Output output) {
  for (; first < end; first += ROUNDED_BLOCK) {
    uint left = end - first < ROUNDED_BLOCK ? (1u << (end - first)) - 1 : UINT_MAX;
#if ROUNDS_BLOCKS
    if (left == UINT_MAX && owners.band_count == 1) {
      left = round_private_block(owners, first, *lowest_place(&owners.bins), sums, status, output, result_at(op, first_cell + first));
    }
#endif
    for (; left != 0; left &= left - 1) {
      const uint bin = first + lowest_bit(left);
      finish_private_bin(op, owners, bin, first_cell + bin, sums, status, output);
    }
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
