// Each work-item adds a chunk of the input into private 64-bit bins, and empties them into the store at
// the end.
#include "blocks/finish_bins.cl"
#include "cpu/bin_block.cl"

INLINE void empty_word(const PrivateBins* bins, uint bin, uint window, uint part, long value, Store* store) {
#if EXACT
  const uint place = bins->windows.base + 32 * window + part * PART_BITS;
  if (value != 0) store_digits(store, bin, digits_of_signed(value, place));
#else
  store_sum(store, bin, value);
#endif
}

INLINE void add_to_slot(const PrivateBins* bins, uint slot, uint part, long value, Store* store) {
  global long* word = bins->words + (ulong)slot * PARTS + part;
  long sum;
  const bool overflows = add_overflows(*word, value, &sum);
  *word = sum;
  if (UNLIKELY(overflows) && EXACT) {
    if (slot != bins->spare_slot)
      empty_word(bins, slot % bins->count, slot / bins->count, part, (ulong)sum - value, store);
    *word = value;
  }
}

#if EXACT
INLINE Windows sample_windows(const Operands* op, ulong begin, ulong end, uint window_count) {
  uint places = 0;
  uint samples = 0;
  for (ulong start = begin; start < end; start += (end - begin) / 64 + 8) {
    uint largest = 0;
    for (ulong i = start; i < min(start + 8, end); ++i) {
      term_t x;
      term_load(op, i, &x);
      largest = max(largest, sampled_place(x));
    }
    places += largest;
    samples += largest != 0;
  }
  return place_windows(window_count, places, samples);
}
#endif

// They must exist, since to prefetch gathered rows is to read their ids.
INLINE void prefetch_sixteen(const Operands* op, ulong i) {
  UNROLLED for (uint k = 0; k < 16; k += PREFETCH_BYTES / sizeof(index_t)) index_prefetch(op, i + k);
  UNROLLED for (uint k = 0; k < 16; k += PREFETCH_BYTES / sizeof(term_t)) term_prefetch(op, i + k);
}

INLINE void add_element(const PrivateBins* bins, const Block* block, ulong k, uint length, Store* store) {
  if (OUTGROWS_CACHE) prefetch_line(bins->words + (ulong)block->slots[min(k + 64, length - 1ul)] * PARTS);
  UNROLLED for (uint part = 0; part < PARTS; ++part) {
    add_to_slot(bins, block->slots[k], part, block->values[part][k], store);
  }
}

KERNEL add_to_bins(OPERAND_PARAMETERS, ulong first, ulong n, ulong chunk, ulong all_bins, uint base,
                   ulong first_bin, ulong plane_size, uint window_count, global long* words,
                   global Status* statuses, uint turn, global long* private_words, ulong private_stride) {
  const Operands op = OPERANDS;
  local Status shared;
  shared = (Status){0, 0, 0, 0};
  Store store = open_store(words, plane_size);
  const ulong begin = first + group_id() * chunk;
  const ulong end = min(begin + chunk, n);

  PrivateBins bins = {private_words + group_id() * private_stride, plane_size, plane_size * window_count};
  for (ulong w = 0; w < (bins.spare_slot + 1ul) * PARTS; ++w) bins.words[w] = 0;
#if EXACT
  bins.windows = sample_windows(&op, begin, end, window_count);
#endif

  // After a block that is not usual, the next few are not tried.
  uint skipped_tries = 0;
  for (ulong start = begin; start < end; start += BLOCK) {
    const uint length = min((ulong)BLOCK, end - start);
    if (plane_size < all_bins &&
        is_for_other_rounds(&op, start, length, all_bins, base, first_bin, plane_size))
      continue;
    Block block;
    const bool is_usual =
        skipped_tries == 0 && load_usual_block(&op, start, length, &bins, all_bins, base, first_bin, &block);
    if (!is_usual) skipped_tries = (skipped_tries + 1) % 16;
    const bool unusual =
        !is_usual && load_block(&op, start, length, &bins, all_bins, base, first_bin, &block);

    for (uint k = 0; unusual && k < length; ++k) {
      index_t index;
      term_t x;
      if (block.slots[k] != bins.spare_slot || !index_load(&op, start + k, &index)) continue;
      term_load(&op, start + k, &x);
      const Bin number = (Bin)index - base;
      if (number >= (Bin)all_bins) store.bad_block = max(store.bad_block, bad_block_of(start + k));
      if (number - (Bin)first_bin < bins.count) store_term(&store, number - (Bin)first_bin, x);
    }

    // Memory would otherwise stand idle while the block is added.
    ulong k = 0;
    for (; k + 16 <= length; k += 16) {
      if (start + 2 * BLOCK <= end) prefetch_sixteen(&op, start + BLOCK + k);
#pragma unroll 4
      for (uint j = 0; j < 16; ++j) add_element(&bins, &block, k + j, length, &store);
    }
    for (; k < length; ++k) add_element(&bins, &block, k, length, &store);
  }

  const global long* word = bins.words;
  for (uint window = 0; window < window_count; ++window) {
    for (uint bin = 0; bin < bins.count; ++bin) {
      UNROLLED for (uint part = 0; part < PARTS; ++part) {
        empty_word(&bins, bin, window, part, *word++, &store);
      }
    }
  }
  close_store(&store, &shared, statuses + turn);
}
