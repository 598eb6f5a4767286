// A scatter-add into far more bins than there are terms. The global bins are one for each position, and take
// the other terms of the bin that it has claimed. A tile has one item for each work-item.
#include "bins/claims.cl"
#include "bins/cpu/lone_terms.cl"
#include "bins/finish_bins.cl"
#include "bins/gpu/add_to_local_bins.cl"

// A CPU asks for what it will need this many positions ahead.
#define AHEAD 32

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

#if FILTERS
// Adds the terms that are alone in their bins, lists the others and returns their number.
INLINE uint add_lone_terms(const Operands* op, ulong n, ulong all_bins, uint base, Claims claims, bool may_write) {
  const Filters filters = filters_of(claims, n);
  uint count = 0;
  for (ulong i = 0; i < n; ++i) {
    prefetch_line(result_at(op, bin_ahead(op, i, n, base)));
    index_t index;
    term_t x;
    result_t total;
    const bool is_indexed = index_load(op, i, &index);
    term_load(op, i, &x);
    const Bin bin = (Bin)index - base;
    if (UNLIKELY(!may_write || !is_indexed || bin >= all_bins || !is_alone_in_bin(filters, claims, bin) ||
                 !add_natively(x, *result_at(op, bin), &total))) {
      filters.others[count++] = i;
    } else {
      *result_at(op, bin) = total;
    }
  }
  clear_filters(filters, claims);
  return count;
}
#endif

// Of the kth term that goes by way of the claims.
INLINE ulong position_of(Claims claims, ulong n, ulong k) { return FILTERS ? filters_of(claims, n).others[k] : k; }

// For a result that is not added to.
INLINE void clear_cells(const Operands* op, ulong clear_chunk, ulong all_bins) {
  const ulong end_cell = chunk_end(group_id(), clear_chunk, all_bins);
  for (ulong cell = group_id() * clear_chunk + local_id(); cell < end_cell; cell += GROUP)
    *result_at(op, cell) = 0;
}

INLINE void add_chunk(const Operands* op, ulong n, ulong chunk, ulong all_bins, uint base, Claims claims,
                      global long* words, global SharedStatus* shared, local BinSpace* space) {
  GlobalBins sums = open_global_bins(words, n);
  const ulong begin = min(group_id() * chunk, n);
  const ulong end = chunk_end(group_id(), chunk, n);
  term_t x;
  term_load_tile(op, begin, n, &x);
  const LocalBins bins = open_bins(space, 0, n, &x);
  for (ulong k = begin; k < end; k += TILE) {
    if (GROUP == 1 && !FILTERS) prefetch_line(claims.words + first_entry(claims, bin_ahead(op, k, end, base)));
    const ulong start = position_of(claims, n, k);
    Bin bin;
    load_bins(op, start, FILTERS ? n : end, all_bins, base, &bin, &sums.bad_block);
    if (bin == NO_BIN) continue;
    const uint i = start + local_id();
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
  for (ulong k = readers.number * chunk + local_id(); k < end; k += GROUP) {
    if (GROUP == 1 && !FILTERS)
      prefetch_line(result_at(op, min((ulong)bin_ahead(op, k, end, base), all_bins - 1)));
    const ulong i = position_of(claims, n, k);
    if (FILTERS) filters_of(claims, n).others[k] = 0;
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
  if (!IN_ONE_LAUNCH || is_writer(adders)) {
    clear_cells(&op, clear_chunk, all_bins);
#if FILTERS
    const bool are_good = fill_filters(&op, n, all_bins, base, claims);
    chunk = add_lone_terms(&op, n, all_bins, base, claims, (are_good || fault_kind == 0) && !is_fault(earlier));
#endif
    add_chunk(&op, n, chunk, all_bins, base, claims, words, shared, &space);
  }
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
