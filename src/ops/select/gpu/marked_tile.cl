#pragma once
// The first steps of a select with a tile to a group: open_tile(), a scan of the marks, and post_counts(). With
// BOTH_SIDES the rest is counted too.
#include "select/mark.cl"

#if LONG_INPUT
#define COUNT ulong
#else
#define COUNT uint
#endif
#if BOTH_SIDES
typedef PASTE(COUNT, 2) Carry;
#else
typedef COUNT Carry;
#endif

INLINE Carry share_of_tile(const Operands* op, ulong start) {
  term_t x[ITEMS];
  total_t unused = no_highest();
  const uint present = term_load_tile(op, start, start + TILE, x);
  const uint kept = mark_tile(op, start, x, present, &unused);
#if BOTH_SIDES
  return (Carry)(popcount(kept), popcount(present ^ kept));
#else
  return popcount(kept);
#endif
}
#include "collectives/look_back.cl"

typedef struct {
  TileState state;
  ulong start;
  // A bit for each of this work-item's items.
  uint present;
  uint kept;
} MarkedTile;

// Loads the items into `x`.
INLINE MarkedTile open_tile(const Operands* op, ulong n, global ulong* tile_state, term_t* x, total_t* highest) {
  const TileState state = open_tile_state(tile_state);
  const ulong start = (ulong)group_id() * TILE;
  const uint present = term_load_tile(op, start, n, x);
  *highest = no_highest();
  return (MarkedTile){state, start, present, mark_tile(op, start, x, present, highest)};
}

// Ends with a barrier.
INLINE void post_counts(const Operands* op, const MarkedTile* tile, Carry counts, ulong n, uint ahead) {
  post_tile(tile->state, counts);
  if (ahead != 0) term_prefetch_tile(op, tile->start + ahead, n);
  local_barrier();
}

INLINE bool reports_needed(void) { return local_id() == 0 && group_id() == group_count() - 1; }
