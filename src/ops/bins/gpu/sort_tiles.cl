// A group sorts a tile by bucket in local memory and writes it out whole: first the bins, counted from their
// bucket's start, and then the terms. The order within a run varies, which an exact sum does not notice.
#include "bins/bin_numbers.cl"
#include "bins/gpu/buckets.cl"
#include "bins/gpu/move_tile.cl"
#include "bins/gpu/plan_tasks.cl"
#include "collectives/scan_counts.cl"

typedef struct {
  // The length of each run, and then its start. Items without a bin go in one more run at the end.
  // Neighbouring work-items count in different COPIES, so that skewed input does not make them take turns.
  uint counters[COUNTERS];
  SortedTile sorted;
  GroupScanSpace scan;
  uint is_mixed;
} SortSpace;

INLINE uint bucket_of(Bin bin, uint buckets) { return min((uint)bin / BUCKET, buckets); }

// Has a barrier within it, but none at its end.
INLINE void turn_lengths_into_starts(local SortSpace* space, uint counters) {
  // An odd number keeps the work-items in different banks.
  const uint each = (counters + GROUP - 1) / GROUP | 1;
  const uint first = min(local_id() * each, counters);
  const uint end = min(first + each, counters);
  uint own = 0;
  for (uint k = first; k < end; ++k) own += space->counters[k];
  uint unused;
  uint start = group_exclusive_scan(own, &unused, &space->scan);
  for (uint k = first; k < end; ++k) {
    const uint length = space->counters[k];
    space->counters[k] = start;
    start += length;
  }
}

INLINE void sort_tile(const Operands* op, ulong n, ulong all_bins, uint base, uint first_bin, uint buckets,
                      uint tiles, global ushort* table, global BinPacket* moved_bins,
                      global TermPacket* moved_terms, global Tasks* tasks, global SharedStatus* shared,
                      uint ahead, bool is_idle, local SortSpace* space) {
  const ulong start = (ulong)group_id() * TILE;
  if (get_global_id(0) == 0) tasks->extra_count = tasks->shared_count = 0;
  RETURN_IF_IDLE(is_idle);
  const uint counters = (buckets + 1) * COPIES;
  for (uint k = local_id(); k < counters; k += GROUP) space->counters[k] = 0;
  if (local_id() == 0) space->is_mixed = false;
  local_barrier();

  // A tile that lies all in the bucket of its first item stays where it is.
  index_t first_index;
  index_load(op, start, &first_index);
  Bin bins[ITEMS];
  uint bad_block = 0;
  load_bins(op, start, n, all_bins, base, bins, &bad_block);
  if (bad_block != 0) atomic_max(&shared->status.bad_block, bad_block);
  // Bins of other rounds then lie beyond the last bucket.
  UNROLLED for (uint k = 0; k < ITEMS && IN_ROUNDS; ++k) bins[k] -= bins[k] != NO_BIN ? first_bin : 0;
  if (ahead != 0) index_prefetch_tile(op, start + ahead, n);
  const uint only = min(bucket_of((Bin)first_index - base - first_bin, buckets), buckets - 1);
  uint farthest = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) farthest = max(farthest, (uint)bins[k] - only * BUCKET);
  if (warp_any(farthest >= BUCKET)) {
    if (lane_id() == 0) atomic_or(&space->is_mixed, true);
    if (MOVES_TERMS) term_prefetch_tile(op, start, n);
  }
  local_barrier();
  const bool moves = space->is_mixed && !is_idle;
  for (uint b = local_id(); b <= buckets && !moves && !is_idle; b += GROUP) {
    table[table_entry(b, group_id(), tiles)] = UNMOVED | (b > only ? TILE : 0);
  }
  RETURN_IF_IDLE(!moves);

  // Rank each item within its run, and then within the tile.
  const uint copy = local_id() % COPIES;
  uint ranks[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    ranks[k] = moves ? atomic_inc(&space->counters[bucket_of(bins[k], buckets) * COPIES + copy]) : 0;
  }
  local_barrier();
  turn_lengths_into_starts(space, counters);
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS && moves; ++k) {
    const uint bucket = bucket_of(bins[k], buckets);
    ranks[k] += space->counters[bucket * COPIES + copy];
    space->sorted.bins[ranks[k]] = (uint)bins[k] - bucket * BUCKET;
  }
  term_t x[ITEMS];
  if (MOVES_TERMS && moves) term_load_tile(op, start, n, x);
  for (uint b = local_id(); b <= buckets && moves; b += GROUP) {
    table[table_entry(b, group_id(), tiles)] = space->counters[b * COPIES];
  }
  local_barrier();
  UNROLLED for (uint row = 0; row < ROWS && moves; ++row) {
    const uint packet = row * GROUP + local_id();
    moved_bins[start / PACKET + packet] = space->sorted.bin_packets[packet];
  }
  if (MOVES_TERMS) move_terms(moves, x, ranks, &space->sorted, moved_terms);
  UNROLLED for (uint k = 0; k < ITEMS && KEEPS_RANKS && moves; ++k) {
    ((global term_t*)moved_terms)[start + item_offset(k)] = ranks[k];
  }
}

#if IN_ONE_LAUNCH
#define PLANNING_PARAMETERS , uint task_length, uint max_whole, REPORT_PARAMETERS
#else
#define PLANNING_PARAMETERS
#endif

KERNEL sort_tiles(OPERAND_PARAMETERS, ulong n, ulong all_bins, uint base, uint first_bin, uint buckets,
                  uint tiles, global ushort* table, global BinPacket* moved_bins,
                  global TermPacket* moved_terms, global Tasks* tasks, global SharedStatus* shared,
                  uint ahead, const global uint* is_done PLANNING_PARAMETERS) {
  const Operands op = OPERANDS;
  local SortSpace space;
#if IN_ONE_LAUNCH
  RETURN_IF_DONE(&op)
#endif
  if (!IN_ONE_LAUNCH || is_writer(tiles)) {
    sort_tile(&op, n, all_bins, base, first_bin, buckets, tiles, table, moved_bins, moved_terms, tasks,
              shared, ahead, has_been_done(is_done), &space);
  }
#if IN_ONE_LAUNCH
  local PlanSpace planning;
  const Readers readers = end_first_stage(shared, tiles);
  RETURN_IF_IDLE(readers.count == 0);
  plan_bucket(&op, readers, tiles, task_length, max_whole, table, tasks, shared, &planning, REPORT_ARGUMENTS);
#endif
}
