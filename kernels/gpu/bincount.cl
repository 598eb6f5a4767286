// Each group adds a chunk of the input into local bins, and empties them into the store at the end.
// If the bins do not quite fit, neighbouring groups read the same chunk and keep a slice of them each.
#include "blocks/finish_bins.cl"
#include "gpu/add_to_local_bins.cl"

KERNEL add_to_bins(OPERAND_PARAMETERS, ulong first, ulong n, ulong chunk, ulong all_bins, uint base,
                   ulong first_bin, ulong plane_size, uint slices, global long* words,
                   global Status* statuses, uint turn) {
  const Operands op = OPERANDS;
  local BinSpace space;
  Store store = open_store(words, plane_size);

  const uint slice_size = ((uint)plane_size + slices - 1) / slices;
  const uint slice_start = min(group_id() % slices * slice_size, (uint)plane_size);
  const uint own_count = min(slice_size, (uint)plane_size - slice_start);
  const Bin first_own = (Bin)first_bin + slice_start;
  const ulong begin = first + group_id() / slices * chunk;
  const ulong end = min(begin + chunk, n);

  term_t x[ITEMS];
  if (EXACT) term_load_tile(&op, begin, end, x);
  const LocalBins bins = open_bins(&space, slice_start, own_count, x);

  for (ulong start = begin; start < end; start += TILE) {
    term_load_tile(&op, start, end, x);
    Bin numbers[ITEMS];
    load_bins(&op, start, end, all_bins, base, numbers, &store.bad_block);
    uint own[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      own[k] = numbers[k] - first_own < own_count ? numbers[k] - first_own : NO_SLOT;
    }
    add_items(&bins, own, x, &store);
  }
  local_barrier();
  empty_bins(&bins, &store);
  close_store(&store, &space.status, statuses + turn);
}
