// The monoid of exact sums whose terms lie close enough together, and the pass that finds out if they do.
#include "fold/range.cl"
#include "platform/warp.cl"

typedef Fixed Total;

INLINE Total no_total(void) { return no_fixed(); }
INLINE Total combine(Total a, Total b) { return add_fixed(a, b); }
INLINE Total total_of(term_t x, bool present, uint base) { return fixed_term(x, base); }
INLINE result_t result_of(Total total, uint base) { return round_fixed(total, base); }

// Each group finds the Sizes of a chunk, and joins them to this turn's Range.
KERNEL find_range(OPERAND_PARAMETERS, ulong n, ulong chunk, global Range* ranges, uint turn) {
  const Operands op = OPERANDS;
  local Sizes shared;
  if (local_id() == 0) shared = no_sizes();
  local_barrier();

  Sizes sizes = no_sizes();
  const ulong end = chunk_end(group_id(), chunk, n);
#if GROUP == 1
  VECTORISED for (ulong i = group_id() * chunk; i < end; ++i) {
    term_t x;
    term_load(&op, i, &x);
    include_size(&sizes, x);
  }
#else
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    term_load_tile(&op, start, end, x);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) include_size(&sizes, x[k]);
  }
  sizes = (Sizes){warp_min(sizes.smallest), warp_max(sizes.largest)};
#endif
  if (lane_id() == 0) {
    atomic_min(&shared.smallest, sizes.smallest);
    atomic_max(&shared.largest, sizes.largest);
  }
  local_barrier();
  if (local_id() == 0) {
    atomic_max(&ranges[turn].smallest_complement, ~shared.smallest);
    atomic_max(&ranges[turn].largest, shared.largest);
  }
  clear_other_range(ranges, turn);
}
