// Partitions (bin, term) pairs by bucket. Their order within a bucket varies from run to run, which an
// exact sum does not notice.
#include "blocks/bin_numbers.cl"
#include "gpu/buckets.cl"
#include "gpu/scan_counts.cl"

// Lets a layout that was kept be filled again.
KERNEL copy_cursors(OPERAND_PARAMETERS, uint buckets, const global Layout* layout, global uint* cursors) {
  for (uint bucket = local_id(); bucket < buckets; bucket += GROUP) cursors[bucket] = layout->cursors[bucket];
}

// Neighbouring work-items count in different COPIES, so that skewed input does not make them take turns.
#define BUCKETS_EACH ((MAX_BUCKETS / COPIES + GROUP - 1) / GROUP)
INLINE uint counter_of(Bin bin) { return (uint)bin / BUCKET * COPIES + local_id() % COPIES; }

// A group sorts a tile by bucket in local memory, so that each bucket's share is written as one run:
// first the bins, counted from their bucket's start, and then the terms.
KERNEL move_to_buckets(OPERAND_PARAMETERS, ulong n, ulong all_bins, uint base, uint buckets,
                       global Layout* layout, global uint* other_cursors, global ushort* moved_bins,
                       global term_t* moved_terms, uint ahead) {
  const Operands op = OPERANDS;
  local GroupScanSpace scan_space;
  local uint starts[MAX_BUCKETS];
  local uint shifts[MAX_BUCKETS];
  local union {
    uint bins[TILE];
    term_t terms[TILE];
  } sorted;
  RETURN_IF_IDLE(layout->in_order);
  global uint* cursors = other_cursors != 0 ? other_cursors : layout->cursors;
  const ulong start = (ulong)group_id() * TILE;
  if (layout->in_order) n = start;

  Bin bins[ITEMS];
  uint unused = 0;
  load_bins(&op, start, n, all_bins, base, bins, &unused);
  if (MOVES_TERMS) term_prefetch_tile(&op, start, n);
  for (uint k = local_id(); k < buckets * COPIES; k += GROUP) starts[k] = 0;
  local_barrier();
  uint ranks[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    ranks[k] = bins[k] != NO_BIN ? atomic_inc(&starts[counter_of(bins[k])]) : TILE;
  }
  if (ahead != 0) index_prefetch_tile(&op, start + ahead, n);
  local_barrier();

  uint counts[BUCKETS_EACH];
  uint destinations[BUCKETS_EACH];
  uint own_count = 0;
  UNROLLED for (uint k = 0; k < BUCKETS_EACH; ++k) {
    const uint bucket = k * GROUP + local_id();
    counts[k] = 0;
    UNROLLED for (uint c = 0; c < COPIES; ++c) {
      counts[k] += bucket < buckets ? starts[bucket * COPIES + c] : 0;
    }
    destinations[k] = counts[k] != 0 ? atomic_add(&cursors[bucket], counts[k]) : 0;
    own_count += counts[k];
  }
  uint total;
  const uint own_start = group_exclusive_scan(own_count, &total, &scan_space);
  uint next = own_start;
  UNROLLED for (uint k = 0; k < BUCKETS_EACH; ++k) {
    if (counts[k] == 0) continue;
    UNROLLED for (uint c = 0; c < COPIES; ++c) {
      local uint* counter = &starts[(k * GROUP + local_id()) * COPIES + c];
      const uint count = COPIES == 1 ? counts[k] : *counter;
      *counter = next;
      next += count;
    }
  }
  local_barrier();

  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (ranks[k] == TILE) continue;
    const uint bucket = (uint)bins[k] / BUCKET;
    ranks[k] += starts[counter_of(bins[k])];
    sorted.bins[ranks[k]] = (uint)bins[k] + bucket * (0x10000 - BUCKET);
  }
  next = own_start;
  UNROLLED for (uint k = 0; k < BUCKETS_EACH; next += counts[k++]) {
    if (counts[k] != 0) shifts[k * GROUP + local_id()] = destinations[k] - next;
  }
  term_t x[ITEMS];
  if (MOVES_TERMS) term_load_tile(&op, start, n, x);
  local_barrier();

  uint packed[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint rank = k * GROUP + local_id();
    packed[k] = rank < total ? sorted.bins[rank] : 0;
    if (!INTERLEAVED && rank < total) moved_bins[shifts[packed[k] >> 16] + rank] = (ushort)packed[k];
  }
#if MOVES_TERMS
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (ranks[k] != TILE) sorted.terms[ranks[k]] = x[k];
  }
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint rank = k * GROUP + local_id();
    if (rank >= total) continue;
    const uint target = shifts[packed[k] >> 16] + rank;
#if INTERLEAVED
    ((global Record*)moved_terms)[target] = (Record)((ushort)packed[k], sorted.terms[rank]);
#else
    moved_terms[target] = sorted.terms[rank];
#endif
  }
#endif
}
