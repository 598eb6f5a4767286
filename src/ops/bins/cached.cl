// A scatter-add into bins that have few terms each. If it is SPARSE, the global bins are one for each position,
// and take the other terms of the bin that it has claimed. A tile has one item for each work-item.
#include "bins/claims.cl"
#include "bins/finish_bins.cl"
#include "bins/gpu/add_to_local_bins.cl"

// The lines of so many cells stay in the cache until they are finished.
#define PREFETCHED_TERMS (1 << 18)

// A group remembers so many of the bins that it met last, to tell which are common.
#define RECENT (SPARSE ? SLOTS / 2 : 1)

#if MEAN
#define EMPTY_BIN EMPTY_MEAN
#else
#define EMPTY_BIN 0
#endif

typedef struct {
  ulong n;
  ulong all_bins;
  uint base;
  Claims claims;
  global long* words;
  global void* residues;
  global SharedStatus* shared;
  // What each group has of the terms, of the cells to clear, of the residues, and of the global bins to finish.
  ulong4 shares;
} Job;

#define JOB_PARAMETERS                                                                               \
  ulong n, ulong all_bins, uint base, global uint* claim_words, uint claim_bits, global long* words, \
      global uint* residues, global SharedStatus* shared, ulong4 shares, const global uint* is_done
// A job that is done leaves the groups nothing.
#define JOB \
  {n, all_bins, base, {claim_words, claim_bits}, words, residues, shared, has_been_done(is_done) ? (ulong4)0 : shares}

INLINE GlobalBins global_bins_of(const Job* job) {
  GlobalBins sums = open_global_bins(job->words, SPARSE ? job->n : job->all_bins);
#if DOUBLE_BINS
  sums.residues = job->residues;
#endif
  return sums;
}

INLINE void add_chunk(const Operands* op, const Job* job, local BinSpace* space, local uint* recent) {
  const ulong end_cell = SPARSE ? chunk_end(group_id(), job->shares.y, job->all_bins) : 0;
  for (ulong cell = group_id() * job->shares.y + local_id(); cell < end_cell; cell += GROUP)
    *result_at(op, cell) = EMPTY_BIN;

  GlobalBins sums = global_bins_of(job);
#if DOUBLE_BINS
  sums.next_residue = &space->next_residue;
  if (local_id() == 0) space->next_residue = group_id() * job->shares.z;
#endif
  const ulong begin = min(group_id() * job->shares.x, job->n);
  const ulong end = chunk_end(group_id(), job->shares.x, job->n);
  for (uint k = local_id(); k < RECENT; k += GROUP) recent[k] = UINT_MAX;
  term_t x;
  term_load_tile(op, begin, job->n, &x);
  index_prefetch_tile(op, begin, end);
  const LocalBins bins = open_bins(space, 0, 0, &x);
  for (ulong start = begin; start < end; start += TILE) {
    Bin bin;
    term_load_tile(op, start, end, &x);
    load_bins(op, start, end, job->all_bins, job->base, &bin, &sums.bad_block);
    if (bin == NO_BIN) continue;
    const uint i = start + local_id();
    if (SPARSE && job->n <= PREFETCHED_TERMS) prefetch_line(result_at(op, bin));
    const bool is_recent = SPARSE && atomic_xchg(recent + bin % RECENT, (uint)bin) == (uint)bin;
    const uint own = SPARSE ? claim_bin(op, job->claims, bin, job->base, i, is_recent) : bin;
    if (!SPARSE || own != i) add_any_item(&bins, own, x, &sums);
  }
  local_barrier();
  empty_bins(&bins, &sums);
  close_global_bins(&sums, &space->status, job->shared);
}

INLINE void finish_chunk(const Operands* op, const Job* job, Readers readers, local Status* taken,
                         FINISH_PARAMETERS) {
  const Output output = start_finishing(op, job->shared, readers, taken, FINISH_ARGUMENTS);
  const Status status = *taken;
  const GlobalBins sums = global_bins_of(job);
  const ulong end = chunk_end(readers.number, job->shares.w, sums.stride);
  for (ulong i = readers.number * job->shares.w + local_id(); i < end; i += GROUP) {
    term_t x = 0;
    if (SPARSE) term_load(op, i, &x);
    const Bin cell = SPARSE ? release_claim(op, job->claims, job->base, i, job->n) : i;
    if (cell == NO_BIN) continue;
    const result_t existing = existing_at(op, output, cell);
    write_total(op, output, cell, existing, take_bin(&sums, i, status, x, existing, count_at(op, cell), output));
  }
}

KERNEL add_cached(OPERAND_PARAMETERS, JOB_PARAMETERS, uint adders ONE_LAUNCH_PARAMETERS) {
  const Operands op = OPERANDS;
#if IN_ONE_LAUNCH
  RETURN_IF_DONE(&op)
#endif
  const Job job = JOB;
  local BinSpace space;
  local uint recent[RECENT];
  if (!IN_ONE_LAUNCH || is_writer(adders)) add_chunk(&op, &job, &space, recent);
#if IN_ONE_LAUNCH
  const Readers readers = end_first_stage(shared, adders);
  RETURN_IF_IDLE(readers.count == 0);
  finish_chunk(&op, &job, readers, &space.status, FINISH_ARGUMENTS);
#endif
}

#if !IN_ONE_LAUNCH
KERNEL finish_cached(OPERAND_PARAMETERS, JOB_PARAMETERS, FINISH_PARAMETERS) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  local Status taken;
  finish_chunk(&op, &job, all_groups(), &taken, FINISH_ARGUMENTS);
}
#endif
