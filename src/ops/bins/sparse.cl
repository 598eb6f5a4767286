// A scatter-add into far more bins than there are terms. The global bins are one for each position, and take
// the other terms of the bin that it has claimed. A tile has one item for each work-item.
#include "bins/claims.cl"
#include "bins/cpu/lone_terms.cl"
#include "bins/finish_bins.cl"
#include "bins/gpu/add_to_local_bins.cl"

// A CPU asks for what it will need this many positions ahead.
#define AHEAD 24

INLINE Bin bin_ahead(const Operands* op, ulong i, ulong end, uint base) {
  index_t index;
  index_load(op, min(i + AHEAD, end - 1), &index);
  return (Bin)index - base;
}

// One addition of floats is rounded once as it is. False unless the sum is an ordinary number.
INLINE bool add_natively(term_t x, result_t existing, result_t* total) {
#if ADDS_NATIVELY
  *total = result_encode(term_decode(x) + result_decode(existing));
  return result_unsigned(*total) != 0 && result_unsigned(*total) < RESULT_INFINITY;
#else
  return false;
#endif
}

// For a term that is alone in its bin.
INLINE bool add_at_once(const Operands* op, ulong i, Bin bin) {
  term_t x;
  term_load(op, i, &x);
  result_t total;
  if (!add_natively(x, *result_at(op, bin), &total)) return false;
  *result_at(op, bin) = total;
  return true;
}

// It also clears `clear_chunk` cells of a result that is not added to. `filter` is null unless lone terms may
// be added at once.
INLINE void add_chunk(const Operands* op, ulong n, ulong chunk, ulong all_bins, uint base, ulong clear_chunk,
                      Claims claims, const global uint* filter, global long* words,
                      global SharedStatus* shared, local BinSpace* space) {
  const ulong end_cell = chunk_end(group_id(), clear_chunk, all_bins);
  for (ulong cell = group_id() * clear_chunk + local_id(); cell < end_cell; cell += GROUP)
    *result_at(op, cell) = 0;

  GlobalBins sums = open_global_bins(words, n);
  const ulong begin = min(group_id() * chunk, n);
  const ulong end = chunk_end(group_id(), chunk, n);
  term_t x;
  term_load_tile(op, begin, end, &x);
  const LocalBins bins = open_bins(space, 0, n, &x);
  for (ulong start = begin; start < end; start += TILE) {
    if (GROUP == 1) {
      const Bin later = bin_ahead(op, start, end, base);
      if (filter != 0) prefetch_line(result_at(op, min((ulong)later, all_bins - 1)));
      if (filter == 0) prefetch_line(claims.words + first_entry(claims, later));
    }
    Bin bin;
    load_bins(op, start, end, all_bins, base, &bin, &sums.bad_block);
    if (bin == NO_BIN) continue;
    const uint i = start + local_id();
    if (filter != 0 && is_alone_in_bin(filter, claims, bin) && add_at_once(op, i, bin)) continue;
    const uint owner = claim_bin(op, claims, bin, base, i);
    if (owner == i) continue;
    term_load(op, i, &x);
    add_any_item(&bins, owner, x, &sums);
  }
  local_barrier();
  empty_bins(&bins, &sums);
  close_global_bins(&sums, &space->status, shared);
}

INLINE void finish_chunk(const Operands* op, ulong n, ulong chunk, ulong all_bins, uint base, Claims claims,
                         global long* words, global SharedStatus* shared, Readers readers,
                         local Status* taken, FINISH_PARAMETERS) {
  const Output output = start_finishing(op, shared, readers, taken, FINISH_ARGUMENTS);
  const Status status = *taken;
  const GlobalBins sums = open_global_bins(words, n);
  const ulong end = chunk_end(readers.number, chunk, n);
  for (ulong i = readers.number * chunk + local_id(); i < end; i += GROUP) {
    if (GROUP == 1 && !FILTERS)
      prefetch_line(result_at(op, min((ulong)bin_ahead(op, i, end, base), all_bins - 1)));
    const Bin cell = release_claim(op, claims, base, i);
    if (cell == NO_BIN) continue;
    term_t x;
    term_load(op, i, &x);
    const result_t existing = existing_at(op, output, cell);
    result_t total;
    if (UNLIKELY(!is_clear(&sums, i, status) || !add_natively(x, existing, &total))) {
      total = take_bin(&sums, i, status, x, existing, 0, output);
    }
    write_total(op, output, cell, existing, total);
  }
}

#define SPARSE_PARAMETERS                                                                     \
  ulong n, ulong chunk, ulong all_bins, uint base, global uint* claim_words, uint claim_bits, \
      global long* words, global SharedStatus* shared

KERNEL add_sparsely(OPERAND_PARAMETERS, SPARSE_PARAMETERS, ulong clear_chunk,
                    uint adders ONE_LAUNCH_PARAMETERS) {
  const Operands op = OPERANDS;
  local BinSpace space;
  const Claims claims = {claim_words, claim_bits};
  #if FILTERS
  global uint* filter = claim_words + (1u << claim_bits) + n;
  const bool are_good = fill_filter(&op, n, all_bins, base, claims, filter);
  const bool may_write = (are_good || fault_kind == 0) && !is_fault(earlier);
  add_chunk(&op, n, chunk, all_bins, base, clear_chunk, claims, may_write ? filter : 0, words, shared,
            &space);
  clear_filter(claims, filter);
#else
  if (!IN_ONE_LAUNCH || is_writer(adders)) {
    add_chunk(&op, n, chunk, all_bins, base, clear_chunk, claims, 0, words, shared, &space);
  }
#endif
#if IN_ONE_LAUNCH
  const Readers readers = end_first_stage(shared, adders);
  RETURN_IF_IDLE(readers.count == 0);
  finish_chunk(&op, n, chunk, all_bins, base, claims, words, shared, readers, &space.status,
               FINISH_ARGUMENTS);
#endif
}

#if !IN_ONE_LAUNCH
KERNEL finish_sparsely(OPERAND_PARAMETERS, SPARSE_PARAMETERS, FINISH_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status taken;
  finish_chunk(&op, n, chunk, all_bins, base, (Claims){claim_words, claim_bits}, words, shared, all_groups(),
               &taken, FINISH_ARGUMENTS);
}
#endif
