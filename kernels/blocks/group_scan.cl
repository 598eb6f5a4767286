#pragma once
// Needs a monoid: Prefix, no_prefix() and extend(). Operands keep their order.
#include "platform/warp.cl"

// A gap after each sweep of the banks lets work-items read runs of neighbours without conflicts.
#define PADDED(index) ((index) + (index) / (128 / sizeof(Prefix)))

#if NVIDIA
typedef struct {
  Prefix warps[WARPS];
} GroupScanSpace;

DEFINE_WIDE_SHUFFLE(Prefix, shuffle_prefix_up, shuffle_up)
DEFINE_WIDE_SHUFFLE(Prefix, shuffle_prefix_from, shuffle_from)

INLINE Prefix warp_inclusive_scan(Prefix value, uint lanes) {
  UNROLLED for (uint distance = 1; distance < lanes; distance *= 2) {
    const Prefix earlier = shuffle_prefix_up(value, distance);
    if (lane_id() >= distance) value = extend(earlier, value);
  }
  return value;
}

// The values of the earlier work-items, and in `total` of all. Put a barrier before using `space` again.
INLINE Prefix group_exclusive_scan(Prefix value, Prefix* total, local GroupScanSpace* space) {
  const Prefix through_lane = warp_inclusive_scan(value, WARP);
  if (lane_id() == WARP - 1) space->warps[warp_id()] = through_lane;
  local_barrier();
  const Prefix through_warp = warp_inclusive_scan(space->warps[lane_id() % WARPS], WARPS);
  *total = shuffle_prefix_from(through_warp, WARPS - 1);
  const Prefix earlier_warps = shuffle_prefix_from(through_warp, warp_id() - 1);
  const Prefix earlier_lanes = shuffle_prefix_up(through_lane, 1);
  return extend(warp_id() > 0 ? earlier_warps : no_prefix(), lane_id() > 0 ? earlier_lanes : no_prefix());
}
#else
#define SCAN_RAKES (GROUP < 16 ? GROUP : 16)
#define RAKE_LENGTH (GROUP / SCAN_RAKES)

typedef struct {
  Prefix values[PADDED(GROUP)];
  Prefix rakes[SCAN_RAKES];
} GroupScanSpace;

INLINE Prefix group_exclusive_scan(Prefix value, Prefix* total, local GroupScanSpace* space) {
  space->values[PADDED(local_id())] = value;
  local_barrier();
  if (local_id() < SCAN_RAKES) {
    Prefix running = no_prefix();
    UNROLLED for (uint k = 0; k < RAKE_LENGTH; ++k) {
      local Prefix* slot = &space->values[PADDED(local_id() * RAKE_LENGTH + k)];
      const Prefix next = extend(running, *slot);
      *slot = running;
      running = next;
    }
    space->rakes[local_id()] = running;
  }
  local_barrier();
  Prefix earlier_rakes = no_prefix();
  *total = no_prefix();
  UNROLLED for (uint rake = 0; rake < SCAN_RAKES; ++rake) {
    if (rake == local_id() / RAKE_LENGTH) earlier_rakes = *total;
    *total = extend(*total, space->rakes[rake]);
  }
  return extend(earlier_rakes, space->values[PADDED(local_id())]);
}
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
