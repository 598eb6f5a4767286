#pragma once
// Writes the kept elements of an array without a branch on any of them. They are first packed in a small
// buffer, since packing writes past the last one, and memory is best written in whole lines.
#include "cpu/prefetch.cl"
#include "platform/lanes.cl"
#include "platform/streaming.cl"

#define LINE_BYTES 64
#define LANES (STREAMED_BYTES / TERM_BYTES)
#define LINE (LINE_BYTES / TERM_BYTES)
#define STAGED (16 * LINE)
#define PERMUTES (HAS_PERMUTE && TERM_BYTES >= 4 && TILE >= LANES)

typedef struct {
  bool streams;
#if PERMUTES
  // For each set of kept lanes, the words of a vector that move to its front: a nibble for each.
  uint sources[1 << LANES];
#endif
} Packer;

INLINE void start_packer(Packer* packer, ulong n) {
  packer->streams = is_worth_streaming(n * TERM_BYTES);
#if PERMUTES
  packer->sources[0] = 0;
  for (uint kept = 1; kept < 1 << LANES; ++kept) {
    const uint first = LANES == 8 ? lowest_bit(kept) : 0x10 + 0x22 * lowest_bit(kept);
    packer->sources[kept] = packer->sources[kept & (kept - 1)] << 32 / LANES | first;
  }
#endif
}

INLINE void pack_tile(const Operands* op, const Packer* packer, ulong start, uint kept, term_t* packed) {
#if PERMUTES
  UNROLLED for (uint k = 0; k < TILE; k += LANES) {
    const uint own = kept >> k & ((1 << LANES) - 1);
    permute_words(op->term_data + start + k, packer->sources[own], packed);
    packed += popcount(own);
  }
#else
  UNROLLED for (uint k = 0; k < TILE; ++k) {
    term_load(op, start + k, packed);
    packed += kept >> k & 1;
  }
#endif
}

INLINE void write_staged(const term_t* staged, uint count, bool streams, global term_t* out) {
  const term_t* end = staged + count;
  if (streams) {
    while (staged < end && (size_t)out % STREAMED_BYTES != 0) *out++ = *staged++;
    for (; end - staged >= LANES; staged += LANES, out += LANES) {
      union {
        uint8 words;
        term_t lanes[LANES];
      } vector;
      UNROLLED for (uint k = 0; k < LANES; ++k) vector.lanes[k] = staged[k];
      stream_words((global uint8*)out, vector.words);
    }
  }
  while (staged < end) *out++ = *staged++;
}

// Returns how many it wrote. Memory would stand idle meanwhile, so it prefetches from position `ahead`.
INLINE uint write_packed(const Operands* op, const Packer* packer, ulong start, uint tiles, const uint* marks,
                         ulong ahead, global term_t* out) {
  term_t staged[STAGED + TILE + LINE];
  uint written = 0;
  uint held = 0;
  for (uint tile = 0; tile < tiles; ++tile, start += TILE) {
    PREFETCH_RUN(term, ahead + tile * TILE, TILE);
    pack_tile(op, packer, start, marks[tile], staged + held);
    held += popcount(marks[tile]);
    if (held < STAGED) continue;
    const uint left = (size_t)(out + written + held) % LINE_BYTES / TERM_BYTES;
    write_staged(staged, held - left, packer->streams, out + written);
    UNROLLED for (uint k = 0; k < LINE; ++k) staged[k] = (staged + held - left)[k];
    written += held - left;
    held = left;
  }
  write_staged(staged, held, packer->streams, out + written);
  return written + held;
}
