#pragma once
// Where the groups of one launch tell each other a Carry. NVIDIA only, since waiting for one counts on groups
// starting in order and running to their end. Those GPUs do so, though PTX does not promise it.
#include "platform/atomics.cl"
#include "platform/warp.cl"

#define CARRY_WORDS (sizeof(Carry) / 4)

// Each published word has 32 bits of a Carry under the number of this launch, so the board needs no clearing.
// That number leaves the top bit free for a mark.
typedef struct {
  global ulong* words;
  uint stamp;
} Board;

typedef union {
  Carry whole;
  uint words[CARRY_WORDS];
} CarryWords;

INLINE void post(Board board, uint entry, Carry value, bool is_marked) {
  const CarryWords parts = {value};
  const uint tag = board.stamp | (uint)is_marked << 31;
  UNROLLED for (uint w = 0; w < CARRY_WORDS; ++w) {
    publish(board.words + (ulong)entry * CARRY_WORDS + w, upsample(tag, parts.words[w]));
  }
}

INLINE Carry await(Board board, uint entry, bool* is_marked) {
  CarryWords parts;
  uint tags[CARRY_WORDS];
  uint differences;
  do {
    differences = 0;
    UNROLLED for (uint w = 0; w < CARRY_WORDS; ++w) {
      const ulong word = load_published(board.words + (ulong)entry * CARRY_WORDS + w);
      tags[w] = word >> 32;
      parts.words[w] = (uint)word;
      differences |= w == 0 ? (tags[0] ^ board.stamp) << 1 : tags[w] ^ tags[0];
    }
  } while (differences != 0);
  *is_marked = tags[0] >> 31 != 0;
  return parts.whole;
}

INLINE void post_tile(Board board, Carry sum) {
  if (local_id() == 0) post(board, group_id(), sum, false);
}
