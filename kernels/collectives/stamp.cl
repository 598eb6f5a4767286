#pragma once
// The groups of one launch leave words for each other in a buffer, the tile state. Each word bears the number
// of its launch, the stamp, so the buffer needs no clearing.
//
// The buffer starts with a 64-bit counter whose upper half counts the launches. Each group reads that and then
// adds to the counter. Together they add 2^32, so the upper half moves on only once all have read it.
#include "platform/atomics.cl"

typedef struct {
  global ulong* counter;
  global ulong* words;
  uint stamp;
} TileState;

// Where reading takes an atomic, only work-item 0 gets the stamp.
INLINE TileState open_tile_state(global ulong* buffer) {
  global uint* launches = (global uint*)buffer + 1;
  // The counter has a cache line to itself.
  return (TileState){buffer, buffer + 16, (NVIDIA ? *launches : (local_id() == 0 ? peek(launches) : 0)) + 1};
}

// For one work-item of each group, once the group has its stamp.
INLINE void count_group(TileState state) {
  add_to_global((global long*)state.counter, group_id() == 0 ? (1l << 32) - (group_count() - 1) : 1);
}
