// Each group adds a chunk of the input into local bins, and empties them into the global bins at the end.
// If the bins do not quite fit, neighbouring groups read the same tiles and keep a slice of them each.
#include "bins/finish_bins.cl"
#include "bins/gpu/add_to_local_bins.cl"

INLINE void add_chunk(const Operands* op, ulong first, ulong n, ulong chunk, ulong all_bins, uint base,
                      ulong first_bin, ulong stride, uint slices, uint step, uint adders, global long* words,
                      global SharedStatus* shared, local BinSpace* space) {
  GlobalBins sums = open_global_bins(words, stride);
  const uint slice_size = ((uint)stride + slices - 1) / slices;
  const uint slice_start = min(group_id() % slices * slice_size, (uint)stride);
  const uint own_count = min(slice_size, (uint)stride - slice_start);
  const Bin first_own = (Bin)first_bin + slice_start;
  // Memory is fastest when the groups read neighbouring tiles, and those that share tiles find them in the
  // cache only if they keep pace. Sorted input gives all the work of a region to one of them, so they hop
  // round the whole input, `step` laps at a time. Cached bins gain more from a chunk of their own.
  const ulong begin = first + group_id() / slices * (CACHED ? chunk : TILE);
  const ulong lap = CACHED ? TILE : adders / slices * TILE;
  const uint laps = chunk / TILE;

  term_t x[ITEMS];
  if (EXACT) term_load_tile(op, begin, n, x);
  const LocalBins bins = open_bins(space, slice_start, own_count, x);

  for (uint done = 0, next = 0; done < laps; ++done) {
    const ulong start = min(begin + next * lap, n);
    next += !SLICED ? 1 : (next + step < laps ? step : step - laps);
#ifndef INDEX_IS_ARRAY
    // The loads of a computed index may wait for each other.
    if (!CACHED && done + 1 < laps) index_prefetch_tile(op, begin + next * lap, n);
#endif
    term_load_tile(op, start, n, x);
    Bin numbers[ITEMS];
    load_bins(op, start, n, all_bins, base, numbers, &sums.bad_block);
    uint own[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const Bin number = numbers[k] - first_own;
      own[k] = SLICED ? min(number, (Bin)spare_slot(k)) : (number < own_count ? number : NO_SLOT);
    }
    uint lowest = NO_SLOT;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) lowest = min(lowest, own[k]);
    if (!SLICED || warp_any(lowest < own_count)) add_items(&bins, own, x, &sums);
  }
  local_barrier();
  empty_bins(&bins, &sums);
  close_global_bins(&sums, &space->status, shared);
}

KERNEL add_to_bins(OPERAND_PARAMETERS, ulong first, ulong n, ulong chunk, ulong all_bins, uint base,
                   ulong first_bin, ulong stride, uint slices, uint step, uint adders, global long* words,
                   global SharedStatus* shared ONE_LAUNCH_PARAMETERS) {
  const Operands op = OPERANDS;
  local BinSpace space;
  if (!IN_ONE_LAUNCH || is_writer(adders)) {
    add_chunk(&op, first, n, chunk, all_bins, base, first_bin, stride, slices, step, adders, words, shared,
              &space);
  }
#if IN_ONE_LAUNCH
  const Readers readers = end_first_stage(shared, adders);
  RETURN_IF_IDLE(readers.count == 0);
  finish_global_bins(&op, 0, stride, words, shared, readers, &space.status, FINISH_ARGUMENTS);
#endif
}
