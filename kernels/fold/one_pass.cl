// The engine for NVIDIA: a tile to a group, which looks back at the earlier ones.
#include "fold/tile.cl"

#if COUNTS_TAILS && PREFIX_WORDS > 2
// If the last of the lanes has a tail, the others add only to the count.
INLINE Prefix combine_counted(Prefix own, uint count) {
  const Prefix last = group_exclusive_scan_from(own, count - 1);
  if (tails_in(last) != 0) return prefix_of(total_in(last), warp_sum(tails_in(own)));
  return group_exclusive_scan_in_warp(own, WARP);
}
#define COMBINE_LANES combine_counted
#endif

typedef Prefix Carry;
#include "blocks/look_back_in_order.cl"

// Has a barrier.
INLINE Prefix carry_into_tile(const Operands* op, Board board, Prefix own, local LookBackSpace* space) {
  const uint tile = group_id();
  if (!CUTS_NONE && !COUNTS_TAILS && tile != 0) {
    // Nothing before a tail matters, and most segments are shorter than a tile.
    const Prefix previous = await_total(board, 0, tile - 1);
    if (tails_in(previous) != 0) {
      const uint level = local_id() + 1;
      if (level < LEVELS && (tile + 1) % (1u << 5 * level) == 0) {
        post(board, entry_of(level, tile >> 5 * level), extend(previous, own), false);
      }
      local_barrier();
      return previous;
    }
  }
  return look_back_in_order(board, first_prefix(op), own, space);
}

KERNEL fold_tiles(FOLD_PARAMETERS, const global ulong* firsts, global ulong* words, uint stamp, uint ahead) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const Board board = {words, stamp};
  local FoldSpace space;
  local LookBackSpace look_back_space;
  if (job.idle) return;

  // Scan the tile by itself, and post its total for the later ones.
  const ulong start = (ulong)group_id() * TILE;
  Items items;
  const Prefix own = begin_tile(&op, &job, start, firsts, &items, &space);
  post_tile(board, own);
  if (ahead != 0) {
    term_prefetch_tile(&op, start + ahead, n);
#if CUTS_KEYS
    cut_prefetch_tile(&op, start + ahead, n);
#endif
  }
#if STAGES
  // Only a tile with results looks back, unless others need it to.
  if (tails_in(own) == 0 && (group_id() + 1) % 32 != 0 && group_id() + 1 != group_count()) return;
  stage_results(&job, &items, &space);
#endif
  // Find what precedes the tile, and write its results.
  const Prefix carry = carry_into_tile(&op, board, own, &look_back_space);
  end_tile(&op, &job, start, &items, carry, own, &space);
#if COUNTS_TAILS
  if (local_id() == 0 && group_id() == group_count() - 1) needed_store(&op, 0, tails_in(extend(carry, own)));
#endif
}
