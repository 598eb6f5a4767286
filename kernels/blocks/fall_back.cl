#pragma once
// The sum of all earlier tiles within one launch, where nothing says that earlier groups ever get to run.
// This is Smith, Levien and Owens's decoupled fallback: a tile posts its sum and later its prefix, and a
// group that tires of waiting for a sum works it out itself. So the input must stay as it is.
//
// Needs Carry, which is an unsigned integer or a pair whose lanes never wrap, and share_of_tile().

// A word has 16 bits of a value under a tag, so it speaks for itself: no fence or 64-bit atomic is needed.
// Tags rise from sum to prefix and from launch to launch, so the board needs no clearing.
#define PIECES (sizeof(Carry) / 2)
enum { SUM_POSTED, PREFIX_POSTED, LATE };

typedef struct {
  global ulong* words;
  uint stamp;
} Board;

typedef union {
  Carry whole;
  uint words[sizeof(Carry) / 4];
  long longs[(sizeof(Carry) + 4) / 8];
} CarryWords;

typedef struct {
  CarryWords earlier;
  CarryWords late_tile;
  // Twice the distance of the nearest tile that ends a round, plus 1 if it is late.
  uint stop;
} LookBackSpace;

#define WINDOW (LOOK_BACK_WINDOW < GROUP ? LOOK_BACK_WINDOW : GROUP)

INLINE global uint* board_entry(Board board, uint tile) {
  return (global uint*)board.words + (ulong)tile * PIECES;
}

INLINE void post(Board board, uint tile, uint state, Carry value) {
  const CarryWords parts = {value};
  UNROLLED for (uint k = 0; k < PIECES; ++k) {
    const uint piece = parts.words[k / 2] >> k % 2 * 16 & 0xffff;
    atomic_max(board_entry(board, tile) + k, (2 * board.stamp + state) << 16 | piece);
  }
}

INLINE void post_own(Board board, uint state, Carry value) {
#if SILENT_TILES
  if (group_id() % SILENT_TILES == 0) return;
#endif
  if (local_id() == 0) post(board, group_id(), state, value);
}

// Returns the tile's state, and sets `value` unless it is late.
INLINE uint watch(Board board, uint tile, Carry* value) {
  for (uint tries = 0; tries < PATIENCE; ++tries) {
    uint seen[PIECES];
    UNROLLED for (uint k = 0; k < PIECES; ++k) seen[k] = peek(board_entry(board, tile) + k);
    uint differences = 0;
    CarryWords parts;
    UNROLLED for (uint k = 0; k < PIECES; k += 2) {
      differences |= (seen[k] ^ seen[0]) | (seen[k + 1] ^ seen[0]);
      parts.words[k / 2] = seen[k + 1] << 16 | (seen[k] & 0xffff);
    }
    if (differences >> 16 == 0 && seen[0] >> 17 == board.stamp) {
      *value = parts.whole;
      return seen[0] >> 16 & 1;
    }
  }
  return LATE;
}

INLINE void add_carry(local CarryWords* sum, Carry value) {
  const CarryWords parts = {value};
  if (sizeof(Carry) == 4) atomic_add(sum->words, parts.words[0]);
  UNROLLED for (uint k = 0; k < sizeof(Carry) / 8; ++k) add_to_local(sum->longs + k, parts.longs[k]);
}

INLINE void post_tile(Board board, Carry sum) { post_own(board, SUM_POSTED, sum); }

INLINE Carry carry_into_tile(const Operands* op, Board board, Carry tile_sum, local LookBackSpace* space) {
  if (local_id() == 0) space->earlier.whole = 0;
  // The tiles below this are still to be added.
  uint unknown = group_id();
  uint stop;
  do {
    if (local_id() == 0) {
      space->stop = 2 * WINDOW;
      space->late_tile.whole = 0;
    }
    local_barrier();
    // A work-item watches each tile of the window. Before tile 0 lies a prefix of 0.
    Carry value = 0;
    if (local_id() < WINDOW && local_id() <= unknown) {
      const uint state =
          local_id() == unknown ? PREFIX_POSTED : watch(board, unknown - 1 - local_id(), &value);
      if (state != SUM_POSTED) atomic_min(&space->stop, 2 * local_id() + (state == LATE));
    }
    local_barrier();
    stop = space->stop;
    const uint taken = min(stop / 2 + 1, (uint)WINDOW);
    unknown -= taken;
    if (local_id() < taken) add_carry(&space->earlier, value);
    if (UNLIKELY(stop % 2 != 0)) add_carry(&space->late_tile, share_of_tile(op, (ulong)unknown * TILE));
    local_barrier();
    if (stop % 2 != 0 && local_id() == 0) {
      post(board, unknown, SUM_POSTED, space->late_tile.whole);
      space->earlier.whole += space->late_tile.whole;
    }
  } while (stop % 2 != 0 || stop == 2 * WINDOW);
  const Carry earlier = space->earlier.whole;
  post_own(board, PREFIX_POSTED, earlier + tile_sum);
  return earlier;
}
