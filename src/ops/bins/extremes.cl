// The best element for each bin, with 32-bit atomics alone. An element is a row of WORDS words, greater
// being better: its rank, and then, if wanted, the complement of its position. Pass p finds each bin's
// greatest word p among the elements that match the bin's earlier words.
// Each word has an array, which is all zeros before and after a call. If SPARSE, a bin's words are those of
// the position that has claimed it.
#include "bins/claims.cl"
#include "bins/extreme_result.cl"
#include "bins/status.cl"

#define RANK_WORDS (TERM_SIZE == 8 ? 2 : 1)
#define WORDS (RANK_WORDS + POSITION_WORDS)
#define NO_OWNER UINT_MAX

INLINE uint word_of(term_t x, ulong i, uint w) {
  if (w < RANK_WORDS) return (ulong)rank_of(x) >> 32 * (RANK_WORDS - 1 - w);
  return ~i >> 32 * (WORDS - 1 - w);
}

#define WORD_PARAMETERS                                                                                  \
  ulong n, ulong all_bins, uint base, global uint* claim_words, uint claim_bits, global uint* words_of_bins, \
      global SharedStatus* shared
#define WORD_ARGUMENTS n, all_bins, base, claim_words, claim_bits, words_of_bins, shared

// Local slots take most of the atomics. A slot belongs to the first bin that asks for it.
INLINE void raise_chunk(const Operands* op, WORD_PARAMETERS, uint number, ulong chunk, uint pass, local uint* owners,
                        local uint* greatest) {
  const ulong stride = SPARSE ? n : all_bins;
  const uint slots = min(stride, (ulong)SLOTS);
  for (uint slot = local_id(); slot < slots; slot += GROUP) {
    owners[slot] = NO_OWNER;
    greatest[slot] = 0;
  }
  local_barrier();

  global uint* own_words = words_of_bins + pass * stride;
  uint bad_block = 0;
  const ulong end = chunk_end(number, chunk, n);
  for (ulong start = number * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    const uint present = term_load_tile(op, start, end, x);
    Bin bins[ITEMS];
    load_bins(op, start, end, all_bins, base, bins, &bad_block);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const ulong i = start + item_offset(k);
      bool competes = bins[k] != NO_BIN && has_bit(present, k);
      if (SPARSE && competes) bins[k] = claim_bin(op, (Claims){claim_words, claim_bits}, bins[k], base, i, true);
      UNROLLED for (uint w = 0; w + 1 < WORDS; ++w) {
        competes = competes && (w >= pass || words_of_bins[w * stride + bins[k]] == word_of(x[k], i, w));
      }
      if (!competes) continue;
      const uint slot = bins[k] % SLOTS;
      if (claim(&owners[slot], NO_OWNER, bins[k] / SLOTS)) {
        raise_local(&greatest[slot], word_of(x[k], i, pass));
      } else {
        atomic_max(&own_words[bins[k]], word_of(x[k], i, pass));
      }
    }
  }
  if (bad_block != 0) atomic_max(&shared->status.bad_block, bad_block);
  local_barrier();
  for (uint slot = local_id(); slot < slots; slot += GROUP) {
    if (greatest[slot] != 0) atomic_max(&own_words[(ulong)owners[slot] * SLOTS + slot], greatest[slot]);
  }
}

INLINE void finish_chunk(const Operands* op, WORD_PARAMETERS, Readers readers, ulong chunk, local Status* taken,
                         ulong4 rule, uint add, REPORT_PARAMETERS) {
  const Status status = take_status(shared, readers, taken);
  if (readers.number == 0 && local_id() == 0) report_bad_index(op, status.bad_block, REPORT_ARGUMENTS);
  const Output output = output_after(status, add, 0, fault_kind, earlier);

  const ulong stride = SPARSE ? n : all_bins;
  const ulong end = chunk_end(readers.number, chunk, stride);
  for (ulong bin = readers.number * chunk + local_id(); bin < end; bin += GROUP) {
    const Bin cell = SPARSE ? release_claim(op, (Claims){claim_words, claim_bits}, base, bin, n) : bin;
    ulong rank = 0;
    ulong complement = ULONG_MAX;
    bool found = false;
    UNROLLED for (uint w = 0; w < WORDS; ++w) {
      const uint word = words_of_bins[w * stride + bin];
      if (word != 0) words_of_bins[w * stride + bin] = 0;
      found |= word != 0;
      if (w < RANK_WORDS) rank = rank << 32 | word;
      if (w >= RANK_WORDS) complement = complement << 32 | word;
    }
    if (output.is_left_alone || (add && !found)) continue;
    *result_at(op, cell) =
        extreme_result(found, rank, ~complement, existing_at(op, output, cell), output, rule);
  }
}

#if IN_ONE_LAUNCH
// Each pass has `raisers` groups, and the rest finish.
KERNEL find_extremes(OPERAND_PARAMETERS, WORD_PARAMETERS, ulong chunk, uint raisers, ulong part, ulong4 rule, uint add,
                     REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  local uint owners[SLOTS], greatest[SLOTS];
  local Status taken;
  const uint pass = min(group_id() / raisers, (uint)WORDS);
  const Readers rest = {group_id() - pass * raisers, group_count() - pass * raisers};
  await_groups(&shared->ticket, pass * raisers);
  if (pass == WORDS) {
    finish_chunk(&op, WORD_ARGUMENTS, rest, part, &taken, rule, add, REPORT_ARGUMENTS);
  } else {
    raise_chunk(&op, WORD_ARGUMENTS, rest.number, chunk, pass, owners, greatest);
    arrive(&shared->ticket);
  }
}
#else
KERNEL raise_words(OPERAND_PARAMETERS, WORD_PARAMETERS, ulong chunk, uint pass) {
  const Operands op = OPERANDS;
  local uint owners[SLOTS], greatest[SLOTS];
  raise_chunk(&op, WORD_ARGUMENTS, group_id(), chunk, pass, owners, greatest);
}

KERNEL finish_extremes(OPERAND_PARAMETERS, WORD_PARAMETERS, ulong part, ulong4 rule, uint add, REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status taken;
  finish_chunk(&op, WORD_ARGUMENTS, all_groups(), part, &taken, rule, add, REPORT_ARGUMENTS);
}
#endif
