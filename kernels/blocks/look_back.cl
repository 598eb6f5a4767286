#pragma once
// The sum of all earlier tiles, within one launch; needs an arithmetic type Carry. NVIDIA only, since it
// counts on groups starting in order and running to their end. Those GPUs do so, though PTX does not
// promise it.
//
// It follows Merrill and Garland's decoupled look-back, but tiles publish sums and never prefixes: level 0
// has the sum of each tile, level 1 of each 32 tiles, and so on. A tile reads under 32 sums per level, all
// at once. The order of additions thus depends on the tile's number alone, and float scans repeat.
#include "platform/atomics.cl"
#include "platform/warp.cl"

#define LEVELS 6
#define CARRY_WORDS (sizeof(Carry) / 4)

// Each published word has 32 bits of a sum under the number of this launch, so the board needs no clearing.
typedef struct {
  global ulong* words;
  uint stamp;
} Board;

typedef struct {
  Carry levels[LEVELS];
} LookBackSpace;

typedef union {
  Carry whole;
  uint words[CARRY_WORDS];
} CarryWords;

DEFINE_WIDE_SHUFFLE(Carry, shuffle_carry_xor, shuffle_xor)

INLINE global ulong* board_entry(Board board, uint level, uint index) {
  for (uint below = 0; below < level; ++below) index += (group_count() >> 5 * below) / 32 * 32 + 32;
  return board.words + index * CARRY_WORDS;
}

INLINE void post(Board board, uint level, uint index, Carry sum) {
  const CarryWords parts = {sum};
  UNROLLED for (uint w = 0; w < CARRY_WORDS; ++w) {
    publish(board_entry(board, level, index) + w, upsample(board.stamp, parts.words[w]));
  }
}

INLINE Carry await(Board board, uint level, uint index) {
  const global ulong* entry = board_entry(board, level, index);
  CarryWords parts;
  bool posted;
  do {
    posted = true;
    UNROLLED for (uint w = 0; w < CARRY_WORDS; ++w) {
      const ulong word = load_published(entry + w);
      posted &= (uint)(word >> 32) == board.stamp;
      parts.words[w] = (uint)word;
    }
  } while (!posted);
  return parts.whole;
}

INLINE void post_tile(Board board, Carry sum) {
  if (local_id() == 0) post(board, 0, group_id(), sum);
}

// Call after post_tile, with the same sum. Ends with a barrier.
INLINE Carry look_back(Board board, Carry tile_sum, local LookBackSpace* space) {
  const uint tile = group_id();
  for (uint level = warp_id(); level < LEVELS; level += WARPS) {
    const uint index = tile >> 5 * level;
    Carry sum = 0;
    if (lane_id() < index % 32) sum = await(board, level, index / 32 * 32 + lane_id());
    UNROLLED for (uint mask = 1; mask < WARP; mask *= 2) sum += shuffle_carry_xor(sum, mask);
    if (lane_id() == 0) {
      space->levels[level] = sum;
      const bool completes_next_level = (tile + 1) % (32u << 5 * level) == 0;
      if (completes_next_level) {
        post(board, level + 1, index / 32, sum + (level == 0 ? tile_sum : await(board, level, index)));
      }
    }
  }
  local_barrier();
  Carry before = 0;
  UNROLLED for (int level = LEVELS - 1; level >= 0; --level) before += space->levels[level];
  return before;
}
