#pragma once
// How a group reads a bucket's runs. It takes those of GROUP tiles at a time and numbers the packets that
// they touch, so that every work-item has as much to do whatever the runs' lengths.
#include "bins/gpu/buckets.cl"
#include "collectives/scan_counts.cl"

typedef struct {
  // A run's two entries of the table, and how many packets the runs before it have.
  ushort2 entries[GROUP];
  uint packets_before[GROUP];
  // The runs of evenly spaced packets, which leave a search few steps.
  ushort signposts[GROUP + 1];
  GroupScanSpace scan;
} RunSpace;

// This work-item's run among those from `first_tile`.
INLINE ushort2 own_run(const global ushort* table, uint tiles, Task task, uint first_tile) {
  const uint tile = first_tile + local_id();
  return tile < task.end_tile ? run_entries(table, task.bucket, tile, tiles) : (ushort2)0;
}

// A run's first element and its end, within the tile.
INLINE uint2 run_bounds(ushort2 entries) { return convert_uint2(entries) % UNMOVED; }

// Signposts stand 2 to the power of this apart.
INLINE uint signpost_shift(uint packets) { return 32 - clz(packets / GROUP); }

// Each work-item brings a run. Returns how many packets they have. Ends with a barrier.
INLINE uint number_packets(ushort2 entries, local RunSpace* space) {
  const uint2 bounds = run_bounds(entries);
  const uint own = bounds.x != bounds.y ? (bounds.y + PACKET - 1) / PACKET - bounds.x / PACKET : 0;
  uint all;
  // The scan's barrier also waits for those still at work on the runs before these.
  const uint before = group_exclusive_scan(own, &all, &space->scan);
  space->entries[local_id()] = entries;
  space->packets_before[local_id()] = before;
  local_barrier();
  const uint packet = min(local_id() << signpost_shift(all), all - 1);
  uint run = 0;
  UNROLLED for (uint step = GROUP / 2; step != 0; step /= 2) {
    run += space->packets_before[run + step] <= packet ? step : 0;
  }
  space->signposts[local_id()] = run;
  if (local_id() == 0) space->signposts[GROUP] = GROUP - 1;
  local_barrier();
  return all;
}

typedef struct {
  uint position;
  // A bit for each of its elements that is the bucket's.
  uint wanted;
  uint is_unmoved;
} RunPacket;

INLINE RunPacket find_packet(const local RunSpace* space, uint first_tile, uint number, uint end) {
  if (number >= end) return (RunPacket){0, 0, 0};
  const uint post = number >> signpost_shift(end);
  uint run = space->signposts[post];
  for (uint last = space->signposts[post + 1]; run < last;) {
    const uint middle = (run + last + 1) / 2;
    const bool is_beyond = space->packets_before[middle] > number;
    run = is_beyond ? run : middle;
    last = is_beyond ? middle - 1 : last;
  }
  const ushort2 entries = space->entries[run];
  const uint2 bounds = run_bounds(entries);
  const uint offset = (bounds.x / PACKET + number - space->packets_before[run]) * PACKET;
  const uint from_start = WHOLE_PACKET << (max(bounds.x, offset) - offset);
  const uint before_end = (1u << min(bounds.y - offset, (uint)PACKET)) - 1;
  return (RunPacket){(first_tile + run) * SORTED_TILE + offset, from_start & before_end,
                     entries.x & UNMOVED};
}

INLINE void prefetch_packet(const Operands* op, RunPacket packet) {
  if (packet.is_unmoved) {
    index_prefetch(op, packet.position);
    term_prefetch(op, packet.position);
  } else if (packet.wanted != 0) {
    moved_index_prefetch(op, packet.position);
    moved_term_prefetch(op, packet.position);
  }
}

// Gives each element's bin within the bucket, whose first bin has the index `first`.
INLINE void load_run_packet(const Operands* op, RunPacket packet, uint first, uint* bins, term_t* x) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) bins[k] = x[k] = 0;
  if (packet.is_unmoved) {
    index_t index[PACKET];
    index_load_packet(op, packet.position, index);
    term_load_packet(op, packet.position, x);
    UNROLLED for (uint k = 0; k < PACKET; ++k) bins[k] = (uint)index[k] - first;
  } else if (packet.wanted != 0) {
    moved_index_t index[PACKET];
    moved_index_load_packet(op, packet.position, index);
    moved_term_load_packet(op, packet.position, x);
    UNROLLED for (uint k = 0; k < PACKET; ++k) bins[k] = index[k];
  }
}
