// Each work-item adds a chunk of the input into private 64-bit bins, and empties them into the store at
// the end. A block's slots and fixed-point values are found first, in a loop that vectorises.
#include "blocks/finish_bins.cl"
#if EXACT
#include "blocks/window.cl"

// A wide significand is added in two parts.
#define PARTS (TERM_DIGITS > 32 ? 2 : 1)
#define PART_BITS ((TERM_DIGITS + PARTS - 1) / PARTS)

// Part `part` of the term, times 2^shift. Its unit has place term_place(x) - shift + part * PART_BITS.
INLINE long fixed_part(term_t x, uint part, uint shift) {
  const term_signed value = term_significand(x);
  const long bits = part + 1 < PARTS ? value & ((1l << PART_BITS) - 1) : value >> part * PART_BITS;
  return (ulong)bits << shift;
}
#else
#define PARTS 1
#endif

typedef struct {
  // Slot `bin + window * count` has PARTS words. One more slot takes whatever belongs in none.
  global long* words;
  uint count;
  uint spare_slot;
#if EXACT
  Windows windows;
#endif
} PrivateBins;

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
  if (UNLIKELY(add_overflows(*word, value, &sum)) && EXACT) {
    if (slot != bins->spare_slot)
      empty_word(bins, slot % bins->count, slot / bins->count, part, *word, store);
    sum = value;
  }
  *word = sum;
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

INLINE bool is_for_other_rounds(const Operands* op, ulong start, uint length, Bin all_bins, uint base,
                                Bin first_bin, Bin round_bins) {
  uint matters = 0;
  VECTORISED for (ulong k = 0; k < length; ++k) {
    index_t index;
    index_load(op, start + k, &index);
    const Bin number = (Bin)index - base;
    matters |= (number - first_bin < round_bins) | (number >= all_bins);
  }
  return matters == 0;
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

  for (ulong start = begin; start < end; start += BLOCK) {
    const uint length = min((ulong)BLOCK, end - start);
    if (plane_size < all_bins &&
        is_for_other_rounds(&op, start, length, all_bins, base, first_bin, plane_size))
      continue;
    uint slots[BLOCK];
    long values[PARTS][BLOCK];
    uint unusual = 0;
    VECTORISED for (ulong k = 0; k < length; ++k) {
      index_t index;
      term_t x;
      const bool indexed = index_load(&op, start + k, &index);
      term_load(&op, start + k, &x);
      const Bin number = (Bin)index - base;
      const Bin own = number - (Bin)first_bin;
      bool fits = indexed & (own < bins.count);
      unusual |= indexed & (number >= (Bin)all_bins);
#if EXACT
      const uint offset = term_place(x) - bins.windows.base;
      fits &= offset < bins.windows.span;
      unusual |= (offset >= bins.windows.span) & (term_magnitude(x) != 0);
      slots[k] = fits ? (uint)own + offset / 32 * bins.count : bins.spare_slot;
      UNROLLED for (uint part = 0; part < PARTS; ++part) values[part][k] = fixed_part(x, part, offset % 32);
#else
      slots[k] = fits ? (uint)own : bins.spare_slot;
      values[0][k] = x;
#endif
    }

#pragma unroll 4
    for (ulong k = 0; k < length; ++k) {
      if (OUTGROWS_CACHE) prefetch_line(bins.words + (ulong)slots[min(k + 32, length - 1ul)] * PARTS);
      UNROLLED for (uint part = 0; part < PARTS; ++part) {
        add_to_slot(&bins, slots[k], part, values[part][k], &store);
      }
    }

    for (uint k = 0; unusual != 0 && k < length; ++k) {
      index_t index;
      term_t x;
      if (slots[k] != bins.spare_slot || !index_load(&op, start + k, &index)) continue;
      term_load(&op, start + k, &x);
      const Bin number = (Bin)index - base;
      if (number >= (Bin)all_bins) store.bad_block = max(store.bad_block, bad_block_of(start + k));
      if (number - (Bin)first_bin < bins.count) store_term(&store, number - (Bin)first_bin, x);
    }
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
