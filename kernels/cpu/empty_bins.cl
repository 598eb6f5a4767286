#pragma once
// Adds up the work-items' private bins, and puts the sums in the store. A work-item has its range of bins to
// itself, so this takes no atomics.
#include "blocks/bin_store.cl"
#include "cpu/bin_tile.cl"

INLINE void empty_word(Store* store, uint bin, uint place, long value) {
#if EXACT
  if (value == 0) return;
  const Digits cut = digits_of_signed(value, place);
  UNROLLED for (uint d = 0; d < 3; ++d) {
    if (cut.digits[d] != 0) *store_word(store, cut.limb + d, bin) += cut.digits[d];
  }
  include_digits(&store->touched, cut);
#else
  store->words[bin] = (ulong)store->words[bin] + value;
#endif
}

// `bins` are those of the first owner.
INLINE void empty_bins(const PrivateBins* bins, ulong stride, uint owners, uint window_count, uint first,
                       uint end, Store* store) {
  const uint first_place = *lowest_place(bins);
  for (uint window = 0; window < window_count; ++window) {
    for (uint bin = first; bin < end; ++bin) {
      UNROLLED for (uint part = 0; part < PARTS; ++part) {
        const uint place = first_place + 32 * window + part * PART_BITS;
        const global long* word = bins->words + ((ulong)window * bins->count + bin) * PARTS + part;
        long sum = 0;
        for (uint owner = 0; owner < owners; ++owner, word += stride) {
          const long earlier = sum;
          if (UNLIKELY(add_overflows(earlier, *word, &sum)) && EXACT) {
            empty_word(store, bin, place, earlier);
            sum = *word;
          }
        }
        empty_word(store, bin, place, sum);
      }
    }
  }
}

KERNEL empty_private_bins(OPERAND_PARAMETERS, ulong plane_size, ulong chunk, uint window_count,
                          global long* words, global Status* statuses, uint turn, global long* private_words,
                          ulong private_stride, uint owners) {
  local Status shared;
  shared = (Status){0, 0, 0, 0};
  Store store = open_store(words, plane_size);
  const PrivateBins bins = {private_words, plane_size, plane_size * window_count};
  const uint end = chunk_end(group_id(), chunk, plane_size);
  empty_bins(&bins, private_stride, owners, window_count, group_id() * chunk, end, &store);
  close_store(&store, &shared, statuses + turn);
}
