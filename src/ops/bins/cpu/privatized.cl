// Each work-item adds spans of the input into private 64-bit bins. A lone one then rounds them, and for
// several a second kernel does.
#include "bins/finish_bins.cl"
#include "bins/cpu/bin_tile.cl"
#include "bins/cpu/empty_bins.cl"
#include "cpu/prefetch.cl"
#include "cpu/spans.cl"

INLINE void add_to_slot(const PrivateBins* bins, uint slot, uint part, long value, GlobalBins* sums) {
  global long* word = bins->words + (ulong)slot * PARTS + part;
  long sum;
  const bool overflows = add_overflows(*word, value, &sum);
  *word = sum;
#if EXACT
  if (UNLIKELY(overflows)) {
    const uint place = bins->bands.base + slot / bins->count * 32 + part * PART_BITS;
    // Reading the word again lets the addition above be one instruction on memory.
    const long earlier = *(volatile global ulong*)word - value;
    if (slot != bins->spare_slot)
      add_global_digits(sums, slot % bins->count, digits_of_signed(earlier, place));
    *word = value;
  }
#endif
}

#if EXACT
INLINE Bands sample_bands(const Operands* op, ulong begin, ulong end, uint band_count) {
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
  return place_bands(band_count, places, samples);
}
#endif

// For what the private bins cannot take.
INLINE void add_global_element(const Operands* op, ulong i, Bin all_bins, uint base, Bin first_bin,
                               GlobalBins* sums) {
  index_t index;
  term_t x;
  if (!index_load(op, i, &index)) return;
  term_load(op, i, &x);
  const Bin number = (Bin)index - base;
  if (number >= all_bins) sums->bad_block = max(sums->bad_block, bad_block_of(i));
  if (number - first_bin < sums->stride) add_global_term(sums, number - first_bin, x);
}

INLINE void add_element(const PrivateBins* bins, const BinTile* tile, ulong k, GlobalBins* sums) {
  UNROLLED for (uint part = 0; part < PARTS; ++part) {
    add_to_slot(bins, tile->slots[k], part, tile->values[part][k], sums);
  }
}

INLINE void add_tile(const PrivateBins* bins, const BinTile* tile, const BinTile* later, GlobalBins* sums) {
#pragma unroll 4
  for (ulong k = 0; k < TILE; ++k) {
    if (OUTGROWS_CACHE) prefetch_line(bins->words + (ulong)later->slots[k] * PARTS);
    add_element(bins, tile, k, sums);
  }
}

// A tile waits its turn in a ring, so that a core's vector units load one while its others add another.
#define RING (OUTGROWS_CACHE ? 4 : 2)
// Elements: few, since the bins need the first cache.
#define AHEAD 256

KERNEL add_to_bins(OPERAND_PARAMETERS, ulong first, ulong n, ulong span_length, uint spans,
                   ulong all_bins, uint base, ulong first_bin, ulong stride,
                   uint band_count, global long* words, global SharedStatus* shared,
                   global long* private_words, ulong private_stride ONE_LAUNCH_PARAMETERS) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  local Status status;
  status = (Status){0, 0, 0, 0};
  global uint* ticket = &shared->ticket;
  GlobalBins sums = open_global_bins(words, stride);

  PrivateBins bins = {private_words + group_id() * private_stride, stride, stride * band_count};
  for (ulong w = 0; w < (bins.spare_slot + 1ul) * PARTS; ++w) bins.words[w] = 0;
#if EXACT
  bins.bands = sample_bands(op, first, n, band_count);
#endif
  BinTile ring[RING];
  for (uint k = 0; k < RING; ++k) clear_tile(&bins, ring + k);
  uint loads = 0;
  // After a tile that is not usual, the next few are not tried.
  uint skipped_tries = 0;

  for (uint span = draw_span(ticket, spans); span < spans; span = draw_span(ticket, spans)) {
    const ulong end = min(first + (span + 1) * span_length, n);
    ulong start = first + span * span_length;
    for (; start + TILE <= end; start += TILE) {
      if (start + AHEAD + TILE <= end) {
        PREFETCH_RUN(index, start + AHEAD, TILE);
        PREFETCH_RUN(term, start + AHEAD, TILE);
      }
      if (IN_ROUNDS && is_for_other_rounds(op, start, all_bins, base, first_bin, stride)) continue;
      BinTile* tile = ring + loads++ % RING;
      if (skipped_tries != 0 || !load_usual_tile(op, start, &bins, all_bins, base, first_bin, tile)) {
        skipped_tries = (skipped_tries + 1) % 64;
        const bool has_spills = load_any_tile(op, start, &bins, all_bins, base, first_bin, tile);
        for (uint k = 0; has_spills && k < TILE; ++k) {
          if (tile->slots[k] == bins.spare_slot) {
            add_global_element(op, start + k, all_bins, base, first_bin, &sums);
          }
        }
      }
      add_tile(&bins, ring + loads % RING, tile, &sums);
    }
    for (; start < end; ++start) add_global_element(op, start, all_bins, base, first_bin, &sums);
  }
  for (uint k = TILE; k < RING * TILE; ++k) {
    add_element(&bins, ring + (loads + k / TILE) % RING, k % TILE, &sums);
  }

#if EXACT
  *lowest_place(&bins) = bins.bands.base;
#endif
  close_global_bins(&sums, &status, shared);
#if IN_ONE_LAUNCH
  const Output output = start_finishing(op, shared, all_groups(), &status, FINISH_ARGUMENTS);
  finish_private_range(op, (Owners){bins, 0, 1, band_count}, 0, bins.count, 0, &sums, status, output);
#endif
}
