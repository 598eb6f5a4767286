// The best element for each bin, with 32-bit atomics alone. An element is a row of WORDS words, greater
// being better: its rank, and then, if wanted, the complement of its position. Pass p finds each bin's
// greatest word p among the elements that match the bin's earlier words.
// The words lie in planes, which are all zeros before and after a call.
#include "blocks/bin_numbers.cl"
#include "blocks/describe_fault.cl"
#include "blocks/rank.cl"
#include "platform/atomics.cl"

#define RANK_WORDS (TERM_SIZE == 8 ? 2 : 1)
#define WORDS (RANK_WORDS + POSITION_WORDS)
#define NO_OWNER UINT_MAX

INLINE uint word_of(term_t x, ulong i, uint w) {
  if (w < RANK_WORDS) return (ulong)rank_of(x) >> 32 * (RANK_WORDS - 1 - w);
  return ~(i / COLUMNS) >> 32 * (WORDS - 1 - w);
}

// Local slots take most of the atomics. A slot belongs to the first bin that asks for it.
KERNEL raise_words(OPERAND_PARAMETERS, ulong n, ulong chunk, ulong all_bins, uint base, uint pass,
                   global uint* planes, global Status* statuses, uint turn) {
  const Operands op = OPERANDS;
  local uint owners[SLOTS];
  local uint greatest[SLOTS];
  const uint slots = min(all_bins, (ulong)SLOTS);
  for (uint slot = local_id(); slot < slots; slot += GROUP) {
    owners[slot] = NO_OWNER;
    greatest[slot] = 0;
  }
  local_barrier();

  global uint* plane = planes + pass * all_bins;
  uint bad_block = 0;
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    const uint present = term_load_tile(&op, start, end, x);
    Bin bins[ITEMS];
    load_bins(&op, start, end, all_bins, base, bins, &bad_block);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const ulong i = start + item_offset(k);
      bool competes = bins[k] != NO_BIN && has_bit(present, k);
      UNROLLED for (uint w = 0; w + 1 < WORDS; ++w) {
        competes = competes && (w >= pass || planes[w * all_bins + bins[k]] == word_of(x[k], i, w));
      }
      if (!competes) continue;
      const uint slot = bins[k] % SLOTS;
      if (claim(&owners[slot], NO_OWNER, bins[k] / SLOTS)) {
        raise_local(&greatest[slot], word_of(x[k], i, pass));
      } else {
        atomic_max(&plane[bins[k]], word_of(x[k], i, pass));
      }
    }
  }
  if (bad_block != 0) atomic_max(&statuses[turn].bad_block, bad_block);
  local_barrier();
  for (uint slot = local_id(); slot < slots; slot += GROUP) {
    if (greatest[slot] != 0) atomic_max(&plane[(ulong)owners[slot] * SLOTS + slot], greatest[slot]);
  }
}

KERNEL finish_scatter(OPERAND_PARAMETERS, ulong n, ulong chunk, ulong all_bins, uint base, uint add,
                      ulong empty, global uint* planes, global Status* statuses, uint turn, uint fault_kind,
                      const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  const uint bad_block = fault_kind != 0 ? statuses[turn].bad_block : 0;
  const bool leave_output = add && (bad_block != 0 || is_fault(earlier));

  const ulong end = chunk_end(group_id(), chunk, all_bins);
  for (ulong bin = group_id() * chunk + local_id(); bin < end; bin += GROUP) {
    ulong rank = 0;
    ulong complement = ULONG_MAX;
    bool found = false;
    UNROLLED for (uint w = 0; w < WORDS; ++w) {
      const uint word = planes[w * all_bins + bin];
      planes[w * all_bins + bin] = 0;
      found |= word != 0;
      if (w < RANK_WORDS) rank = rank << 32 | word;
      if (w >= RANK_WORDS) complement = complement << 32 | word;
    }
    global result_t* out = result_at(&op, bin);
#if ZEROS_TIE
    *out = found ? ~complement : empty;
#else
    if (!add) {
      *out = found ? term_of_rank(rank) : (result_t)empty;
    } else if (found && !leave_output) {
      *out = term_of_rank(max((Rank)rank, rank_of(*out)));
    }
#endif
  }

  if (group_id() == 0 && local_id() == 0) {
    if (fault_kind != 0) describe_fault(&op, fault_kind, bad_block, n, all_bins, base, earlier, fault);
    clear_other_status(statuses, turn);
  }
}
