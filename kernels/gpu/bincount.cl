// Each group adds a chunk of the input into local bins, and empties them into the store at the end.
// If the bins do not quite fit, neighbouring groups read the same tiles and keep a slice of them each.
#include "blocks/finish_bins.cl"
#include "gpu/add_to_local_bins.cl"

KERNEL add_to_bins(OPERAND_PARAMETERS, ulong first, ulong n, ulong chunk, ulong all_bins, uint base,
                   ulong first_bin, ulong plane_size, uint slices, uint step, global long* words,
                   global Status* statuses, uint turn) {
  const Operands op = OPERANDS;
  local BinSpace space;
  Store store = open_store(words, plane_size);

  const uint slice_size = ((uint)plane_size + slices - 1) / slices;
  const uint slice_start = min(group_id() % slices * slice_size, (uint)plane_size);
  const uint own_count = min(slice_size, (uint)plane_size - slice_start);
  const Bin first_own = (Bin)first_bin + slice_start;
  // Memory is fastest when the groups read neighbouring tiles, and those that share tiles find them in the
  // cache only if they keep pace. Sorted input gives all the work of a region to one of them, so they hop
  // round the whole input, `step` laps at a time. Cached bins gain more from a chunk of their own.
  const ulong begin = first + group_id() / slices * (CACHED ? chunk : TILE);
  const ulong lap = CACHED ? TILE : group_count() / slices * TILE;
  const uint laps = chunk / TILE;

  term_t x[ITEMS];
  if (EXACT) term_load_tile(&op, begin, n, x);
  const LocalBins bins = open_bins(&space, slice_start, own_count, x);

  for (uint done = 0, next = 0; done < laps; ++done) {
    const ulong start = min(begin + next * lap, n);
    next += !SLICED ? 1 : (next + step < laps ? step : step - laps);
    term_load_tile(&op, start, n, x);
    Bin numbers[ITEMS];
    load_bins(&op, start, n, all_bins, base, numbers, &store.bad_block);
    uint own[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const Bin number = numbers[k] - first_own;
      own[k] = SLICED ? min(number, (Bin)spare_slot(k)) : (number < own_count ? number : NO_SLOT);
    }
    uint lowest = NO_SLOT;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) lowest = min(lowest, own[k]);
    if (!SLICED || warp_any(lowest < own_count)) add_items(&bins, own, x, &store);
  }
  local_barrier();
  empty_bins(&bins, &store);
  close_store(&store, &space.status, statuses + turn);
}
