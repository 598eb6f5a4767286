#pragma once
// The groups of one launch leave words for each other in a buffer, the tile state. Each word bears the number
// of its launch, the stamp, so the buffer needs no clearing.
//
// The buffer starts with its own size, and a 64-bit counter whose upper half counts the launches. Each group
// reads that and then adds to the counter. Together they add 2^32, so the upper half moves on only once all
// have read it.
//
// Stamps repeat. So the rest is two banks, which take turns, and a bank's last launch clears the other.
#include "platform/atomics.cl"

#define LAUNCHES_PER_BANK 8192
// In 64-bit words. The counter has a cache line to itself.
#define STATE_HEADER 16

typedef struct {
  global ulong* buffer;
  global ulong* words;
  uint stamp;
} TileState;

INLINE uint bank_words(const global ulong* buffer) { return (*(const global uint*)buffer - STATE_HEADER) / 2; }

INLINE TileState tile_state_at(global ulong* buffer, uint stamp) {
  const uint second_bank = bank_words(buffer);
  return (TileState){buffer, buffer + STATE_HEADER + (stamp > LAUNCHES_PER_BANK ? second_bank : 0), stamp};
}

// All groups read one word, so only the work-items that need the stamp get it.
#ifndef STAMP_READERS
#define STAMP_READERS 1
#endif

INLINE TileState open_tile_state(global ulong* buffer) {
  global uint* counted = (global uint*)(buffer + 1) + 1;
  const uint launches = STAMP_READERS >= GROUP || local_id() < STAMP_READERS ? peek(counted) : 0;
  return tile_state_at(buffer, launches % (2 * LAUNCHES_PER_BANK) + 1);
}

// For one work-item of each group, once the group has its stamp.
INLINE void count_group(TileState state) {
  add_to_global((global long*)state.buffer + 1, group_id() == 0 ? (1l << 32) - (group_count() - 1) : 1);
  if (UNLIKELY(state.stamp % LAUNCHES_PER_BANK == 0)) {
    const uint size = bank_words(state.buffer);
    global ulong* other = state.buffer + STATE_HEADER + (state.stamp == LAUNCHES_PER_BANK ? size : 0);
    ROLLED for (uint k = group_id(); k < size; k += group_count()) other[k] = 0;
  }
}
