#pragma once
// Needs a monoid: Prefix, no_prefix() and extend(). Operands keep their order. PREFIX_IS_INTEGER says
// that it is a plain sum of uint or ulong.
#include "header/within_library.cl"
#include "header/scan.cl"
#include "platform/warp.cl"

#define PADDED(index) CLTALLY_PADDED_(Prefix, index)

#if SUB_GROUPS && PREFIX_IS_INTEGER
typedef struct {
  Prefix values[GROUP];
} GroupScanSpace;

// Each sub-group scans a stretch of the values, which need not be those of its own work-items.
INLINE Prefix group_exclusive_scan(Prefix value, Prefix* total, local GroupScanSpace* space) {
  const uint width = get_max_sub_group_size();
  space->values[local_id()] = value;
  local_barrier();
  local Prefix* slot = &space->values[get_sub_group_id() * width + get_sub_group_local_id()];
  *slot = sub_group_scan_inclusive_add(*slot);
  local_barrier();
  Prefix earlier = space->values[local_id()] - value;
  *total = 0;
  for (uint first = 0; first < GROUP; first += width) {
    const Prefix stretch = space->values[min(first + width, (uint)GROUP) - 1];
    if (first + width <= local_id()) earlier += stretch;
    *total += stretch;
  }
  return earlier;
}
#else
CLTALLY_DEFINE_SCAN_(group_exclusive_scan, Prefix, extend, no_prefix(), GROUP, GROUP, local_id())
typedef group_exclusive_scan_space GroupScanSpace;
#endif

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
