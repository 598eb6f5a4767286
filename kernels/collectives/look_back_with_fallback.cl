#pragma once
// The sum of all earlier tiles within one launch, where nothing says that earlier groups ever get to run.
// This is Smith, Levien and Owens's decoupled fallback: a tile posts its sum and later its prefix, and a
// group that tires of waiting for a sum works it out itself. So the input must stay as it is.
//
// A prefix is the sums of the tiles added one by one from the left, whoever adds them, so floats repeat.
// Carry must be a number or a vector. share_of_tile(op, start) is this work-item's part of a whole tile's sum.

// A word has 16 bits of a value under a tag, so it speaks for itself: no fence or 64-bit atomic is needed.
// Tags rise from sum to prefix and from launch to launch within a bank.
#define PIECES (sizeof(Carry) / 2)
enum { SUM_POSTED, PREFIX_POSTED, LATE };

typedef union {
  Carry whole;
  uint words[sizeof(Carry) / 4];
} CarryWords;

typedef struct {
  // What the tiles of the window have posted, nearest first; or the shares of a late tile.
  Carry values[GROUP];
  Carry earlier;
  // Twice the distance of the nearest tile that ends a round, plus 1 if it is late.
  uint stop;
  uint stamp;
} LookBackSpace;

#define WINDOW (LOOK_BACK_WINDOW < GROUP ? LOOK_BACK_WINDOW : GROUP)

INLINE global uint* entry_of(TileState state, uint tile) {
  return (global uint*)state.words + (ulong)tile * PIECES;
}

INLINE void post(TileState state, uint tile, uint status, Carry value) {
  const CarryWords parts = {value};
  UNROLLED for (uint k = 0; k < PIECES; ++k) {
    const uint piece = parts.words[k / 2] >> k % 2 * 16 & 0xffff;
    atomic_max(entry_of(state, tile) + k, (2 * state.stamp + status) << 16 | piece);
  }
}

INLINE void post_own(TileState state, uint status, Carry value) {
#if SILENT_TILES
  if (group_id() % SILENT_TILES == 0) return;
#endif
  if (local_id() == 0) post(state, group_id(), status, value);
}

// Returns the tile's status, and sets `value` unless it is late.
INLINE uint watch(TileState state, uint tile, Carry* value) {
  for (uint tries = 0; tries < PATIENCE; ++tries) {
    uint seen[PIECES];
    UNROLLED for (uint k = 0; k < PIECES; ++k) seen[k] = peek(entry_of(state, tile) + k);
    uint differences = 0;
    CarryWords parts;
    UNROLLED for (uint k = 0; k < PIECES; k += 2) {
      differences |= (seen[k] ^ seen[0]) | (seen[k + 1] ^ seen[0]);
      parts.words[k / 2] = seen[k + 1] << 16 | (seen[k] & 0xffff);
    }
    if (differences >> 16 == 0 && seen[0] >> 17 == state.stamp) {
      *value = parts.whole;
      return seen[0] >> 16 & 1;
    }
  }
  return LATE;
}

// In the order of collectives/group_scan.cl, which is how the tile's own group finds this sum.
INLINE Carry add_shares(const local Carry* shares) {
  Carry sum = 0;
  for (uint first = 0; first < GROUP; first += GROUP / CLTALLY_RAKES_) {
    Carry rake = 0;
    for (uint k = 0; k < GROUP / CLTALLY_RAKES_; ++k) rake += shares[first + k];
    sum += rake;
  }
  return sum;
}

INLINE void post_tile(TileState state, Carry sum) {
  post_own(state, SUM_POSTED, sum);
  if (local_id() == 0) count_group(state);
}

// A window of tiles moves back until it holds a prefix, and then forward again, adding up.
INLINE Carry carry_into_tile(const Operands* op, TileState state, Carry tile_sum, local LookBackSpace* space) {
  uint window_end = group_id();
  // Whether `earlier` is the sum of all tiles before the window.
  bool knows_earlier = false;
  uint status = LATE;
  Carry value = 0;
  if (local_id() == 0) space->stamp = state.stamp;
  do {
    if (local_id() == 0) space->stop = 2 * WINDOW;
    local_barrier();
    state = tile_state_at(state.buffer, space->stamp);
    // A work-item watches each tile of the window. Before tile 0 lies a prefix of 0.
    const uint tile = window_end - 1 - local_id();
    if (local_id() < WINDOW && local_id() <= window_end) {
      if (status == LATE) status = local_id() == window_end ? PREFIX_POSTED : watch(state, tile, &value);
      space->values[local_id()] = value;
      if (status != SUM_POSTED) atomic_min(&space->stop, 2 * local_id() + (status == LATE));
    }
    local_barrier();
    const uint nearest = space->stop / 2;
    const bool is_late = space->stop % 2 != 0;
    const bool has_prefix = knows_earlier || nearest != WINDOW;
    if (UNLIKELY(is_late)) {
      space->values[local_id()] = share_of_tile(op, (ulong)(window_end - 1 - nearest) * TILE);
    } else if (has_prefix && local_id() == 0) {
      Carry sum = nearest != WINDOW ? space->values[nearest] : space->earlier;
#pragma unroll 8
      for (uint k = nearest; k > 0; --k) sum += space->values[k - 1];
      space->earlier = sum;
    }
    local_barrier();
    if (!is_late) {
      window_end += has_prefix ? WINDOW : -WINDOW;
      knows_earlier = has_prefix;
      status = LATE;
      value = 0;
    } else if (local_id() == nearest) {
      value = add_shares(space->values);
      status = SUM_POSTED;
      post(state, tile, status, value);
    }
  } while (window_end <= group_id());
  const Carry earlier = space->earlier;
  post_own(state, PREFIX_POSTED, earlier + tile_sum);
  return earlier;
}
