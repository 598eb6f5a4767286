#pragma once
// For more bins than local memory holds: the bins are cut into buckets of BUCKET, and each tile of the input
// is sorted by bucket. src/ops/bins/buckets.hpp says how the launches fit together.

// The table has a row for each bucket, which says where its run starts in each tile, and a last row of ends.
// Rows are padded, so that eight entries can be read at once.
INLINE ulong table_entry(uint bucket, uint tile, uint tiles) {
  return (ulong)bucket * ((tiles + 7) / 8 * 8) + tile;
}

// In all the entries of a tile that has just one run, which is read from the input itself.
#define UNMOVED 0x8000

// The entries for a run's start and end.
INLINE ushort2 run_entries(const global ushort* table, uint bucket, uint tile, uint tiles) {
  return (ushort2)(table[table_entry(bucket, tile, tiles)], table[table_entry(bucket + 1, tile, tiles)]);
}

// For one group: a bucket's runs in some tiles.
typedef struct {
  uint bucket;
  uint first_tile;
  uint end_tile;
  // If other groups add to the bucket too, one more than its number among the shared ones.
  uint shared;
} Task;

typedef struct {
  uint extra_count;
  uint shared_count;
  uint shared_buckets[MAX_BUCKETS];
  // A task for each bucket, and then the extra ones of those that are shared.
  Task list[1];
} Tasks;
