#pragma once
// Puts a tile's items in order in local memory, so that they are written out in wide, coalesced pieces.
// Terms of 8 bytes pass in two halves.
#define HALF_SHIFT (TERM_SIZE == 8)

typedef struct __attribute__((aligned(PACKET * 2))) {
  ushort items[PACKET];
} BinPacket;

typedef struct __attribute__((aligned(PACKET * TERM_SIZE))) {
  term_t items[PACKET];
} TermPacket;

typedef union {
  ushort bins[TILE];
  BinPacket bin_packets[ROWS * GROUP];
  term_t terms[TILE >> HALF_SHIFT];
  TermPacket term_packets[ROWS * GROUP >> HALF_SHIFT];
} SortedTile;

// Starts with a barrier. Only `moves` keeps a group that has nothing to move from doing so.
INLINE void move_terms(bool moves, const term_t* x, const uint* ranks, local SortedTile* sorted,
                       global TermPacket* moved) {
  const uint rows = ROWS >> HALF_SHIFT;
  UNROLLED for (uint first_row = 0; first_row < ROWS; first_row += rows) {
    local_barrier();
    UNROLLED for (uint k = 0; k < ITEMS && moves; ++k) {
      const uint place = ranks[k] - first_row * (GROUP * PACKET);
      if (!HALF_SHIFT || place < TILE / 2) sorted->terms[place] = x[k];
    }
    local_barrier();
    UNROLLED for (uint row = 0; row < rows && moves; ++row) {
      const uint packet = row * GROUP + local_id();
      moved[((ulong)group_id() * ROWS + first_row) * GROUP + packet] = sorted->term_packets[packet];
    }
  }
}
