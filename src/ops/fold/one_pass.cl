// The engine in which each group takes one tile, and looks back at the earlier ones.
#if NVIDIA && (TAIL_WORDS != 0 || !IS_NATIVE_SUM || RESULT_IS_FLOAT)
typedef Prefix Carry;
#define JOIN_CARRIES extend
#define NO_CARRY no_prefix()
INLINE Carry carry_of(const Stretch* stretch) { return prefix_of(stretch->open, stretch->tails); }
INLINE Stretch stretch_of(Carry carry) { return (Stretch){part_in(carry), tails_in(carry)}; }

#if COUNTS_TAILS && PREFIX_WORDS > 2
// If the last of the lanes has a tail, the others add only to the count.
INLINE Prefix join_counted(Prefix own, uint count) {
  const Prefix last = group_exclusive_scan_from(own, count - 1);
  if (tails_in(last) != 0) return prefix_of(part_in(last), warp_sum(tails_in(own)));
  return group_exclusive_scan_in_warp(own, WARP);
}
#define JOIN_LANES join_counted
#endif
#else
// A whole scan in the device's own arithmetic, which is all that the portable path brings here.
typedef total_t Carry;
INLINE Carry carry_of(const Stretch* stretch) { return stretch->open; }
INLINE Stretch stretch_of(Carry carry) { return (Stretch){carry, 0}; }

INLINE Carry share_of_tile(const Operands* op, ulong start) {
  Carry share = 0;
  ROLLED for (uint row = 0; row < ROWS; ++row) {
    term_t x[PACKET];
    term_load_packet(op, start + (local_id() * ROWS + row) * PACKET, x);
    UNROLLED for (uint k = 0; k < PACKET; ++k) add_to_total(&share, x[k]);
  }
  return share;
}
#endif
#include "collectives/look_back.cl"

// Has a barrier.
INLINE Carry carry_into_segments(const Operands* op, TileState state, Carry own, local LookBackSpace* space) {
#if TAIL_WORDS != 0 && !COUNTS_TAILS
  // Nothing before a tail matters, and most segments are shorter than a tile.
  const uint tile = group_id();
  if (local_id() == 0) space->previous = tile != 0 ? await_total(state, 0, tile - 1) : NO_CARRY;
  local_barrier();
  const Carry previous = space->previous;
  if (tails_in(previous) != 0) {
    const uint level = local_id() + 1;
    if (level < LOOK_BACK_LEVELS && (tile + 1) % (1u << 5 * level) == 0) {
      post_total(state, level, tile >> 5 * level, extend(previous, own));
    }
    return previous;
  }
#endif
  return carry_into_tile(op, state, own, space);
}

KERNEL fold_tiles(JOB_PARAMETERS, global ulong* tile_state, uint ahead) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  local TileSpace space;
  local LookBackSpace look_back_space;
  local uint shared;
  if (leaves_all_to_limbs(doubts, writes, &shared)) return;

  // Scan the tile by itself, and post its total for the later ones.
  const TileState state = open_tile_state(tile_state);
  const ulong start = (ulong)group_id() * TILE;
  Run run;
  Stretch own;
  begin_tile(&op, &job, start, &run, &own, &space);
  post_tile(state, carry_of(&own));
  if (ahead != 0) {
    term_prefetch_tile(&op, start + ahead, extent.n);
#if CUT_BY_KEYS
    cut_prefetch_tile(&op, start + ahead, extent.n);
#endif
  }
  // Only a tile with results looks back, unless others need it to.
  if (!IS_SCAN && own.tails == 0 && (group_id() + 1) % 32 != 0 && group_id() + 1 != group_count()) return;

  // Find what precedes the tile, and write its results.
  const Stretch earlier = stretch_of(carry_into_segments(&op, state, carry_of(&own), &look_back_space));
  Stretch carry = {earlier.open, earlier.tails};
#if HAS_INITIAL
  start_total(&op, &carry.open);
  total_merge(&carry.open, &earlier.open);
#endif
  end_tile(&op, &job, start, &run, &carry, own.tails, &space);
#if COUNTS_TAILS
  if (local_id() == 0 && group_id() == group_count() - 1) needed_store(&op, 0, carry.tails + own.tails);
#endif
}
