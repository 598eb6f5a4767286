#pragma once
// Needs a monoid: Prefix, no_prefix() and extend(). Operands keep their order.
#include "header/within_library.cl"
#include "header/scan.cl"
#include "platform/warp.cl"

#define PADDED(index) CLTALLY_PADDED_(Prefix, index)

CLTALLY_DEFINE_SCAN_(group_exclusive_scan, Prefix, extend, no_prefix(), GROUP, GROUP, local_id())
typedef group_exclusive_scan_space GroupScanSpace;

typedef struct {
  Prefix packets[PADDED(ROWS * GROUP)];
  GroupScanSpace group;
} TileScanSpace;

// Replaces the sum of each of this work-item's packets by the sum of all that precedes the packet in the
// tile, and returns the tile's total. It may be called again at once.
INLINE Prefix tile_scan(Prefix* packets, local TileScanSpace* space) {
  Prefix total = no_prefix();
#if GROUP == 1
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const Prefix before = total;
    total = extend(total, packets[row]);
    packets[row] = before;
  }
#elif ROWS == 1
  packets[0] = group_exclusive_scan(packets[0], &total, &space->group);
  local_barrier();
#else
  // Through local memory, each work-item takes ROWS packets that follow each other.
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    space->packets[PADDED(row * GROUP + local_id())] = packets[row];
  }
  local_barrier();
  Prefix run = no_prefix();
  UNROLLED for (uint k = 0; k < ROWS; ++k) {
    packets[k] = run;
    run = extend(run, space->packets[PADDED(local_id() * ROWS + k)]);
  }
  const Prefix before = group_exclusive_scan(run, &total, &space->group);
  UNROLLED for (uint k = 0; k < ROWS; ++k) {
    space->packets[PADDED(local_id() * ROWS + k)] = extend(before, packets[k]);
  }
  local_barrier();
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    packets[row] = space->packets[PADDED(row * GROUP + local_id())];
  }
#endif
  return total;
}
