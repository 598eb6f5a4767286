// Each group adds a chunk of the input into local bins, and empties them into the store at the end.
// If the bins do not quite fit, neighbouring groups read the same chunk and keep a slice of them each.
// With far too many, the local bins are a cache: a slot belongs to the first bin that asks for it.
#include "blocks/finish_bins.cl"
#include "gpu/local_bins.cl"

#define FREE_SLOT UINT_MAX

KERNEL add_to_bins(OPERAND_PARAMETERS, ulong first, ulong n, ulong chunk, ulong all_bins, uint base,
                   ulong first_bin, ulong plane_size, uint slices, global long* words, global Status* statuses,
                   uint turn) {
  const Operands op = OPERANDS;
  local BinSpace space;
  Store store = open_store(words, plane_size);

  const uint slice_size = ((uint)plane_size + slices - 1) / slices;
  const uint slice_start = min(group_id() % slices * slice_size, (uint)plane_size);
  const uint own_bins = min(slice_size, (uint)plane_size - slice_start);
  const Bin first_own = (Bin)first_bin + slice_start;
  const ulong begin = first + group_id() / slices * chunk;
  const ulong end = min(begin + chunk, n);

#if CACHED
  local uint owners[SLOTS];
  for (uint slot = local_id(); slot < SLOTS; slot += GROUP) owners[slot] = FREE_SLOT;
#endif
  term_t x[ITEMS];
  if (EXACT) term_load_tile(&op, begin, end, x);
  const LocalBins bins = open_bins(&space, CACHED ? SLOTS : own_bins, x);

  for (ulong start = begin; start < end; start += TILE) {
    index_t index[ITEMS];
    const uint indexed = index_load_tile(&op, start, end, index);
    const uint present = indexed & term_load_tile(&op, start, end, x);
    uint bad = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const Bin number = (Bin)index[k] - base;
      if (number >= (Bin)all_bins) bad |= 1u << k;
      if (number - first_own < own_bins && has_bit(present, k)) {
        const uint own = number - first_own;
#if CACHED
        const uint slot = own % SLOTS;
        const uint owner = atomic_cmpxchg(&owners[slot], FREE_SLOT, own);
        if (owner == own || owner == FREE_SLOT) {
          add_to_bin(&bins, slot, &store, own, x[k]);
        } else {
          store_term(&store, own, x[k]);
        }
#else
        add_to_bin(&bins, own, &store, slice_start + own, x[k]);
#endif
      }
    }
    bad &= indexed;
    if (UNLIKELY(bad != 0)) {
      store.bad_block = max(store.bad_block, bad_block_of(start + item_offset(lowest_bit(bad))));
    }
  }
  local_barrier();

  for (uint slot = local_id(); slot < bins.count; slot += GROUP) {
#if CACHED
    if (owners[slot] != FREE_SLOT) empty_bin(&bins, slot, &store, owners[slot]);
#else
    empty_bin(&bins, slot, &store, slice_start + slot);
#endif
  }
  close_store(&store, &space.status, statuses + turn);
}
