// The engine for NVIDIA: a tile to a group, with the look-back of blocks/look_back.cl. Here the totals
// are Prefixes of any size, and they keep their order.
#include "fold/tile.cl"

typedef uint Carry;
#include "blocks/look_back.cl"

INLINE global ulong* prefix_entry(Board board, uint level, uint index) {
  return board.words + (board_entry(board, level, index) - board.words) * PREFIX_WORDS;
}

INLINE void post_prefix(Board board, uint level, uint index, Prefix prefix) {
  global ulong* entry = prefix_entry(board, level, index);
  UNROLLED for (uint w = 0; w < PREFIX_WORDS; ++w) publish(entry + w, upsample(board.stamp, prefix.words[w]));
}

INLINE Prefix await_prefix(Board board, uint level, uint index) {
  const global ulong* entry = prefix_entry(board, level, index);
  Prefix prefix;
  bool posted;
  do {
    posted = true;
    UNROLLED for (uint w = 0; w < PREFIX_WORDS; ++w) {
      const ulong word = load_published(entry + w);
      posted &= (uint)(word >> 32) == board.stamp;
      prefix.words[w] = (uint)word;
    }
  } while (!posted);
  return prefix;
}

// Extends `before` by all earlier tiles. Has a barrier.
INLINE Prefix look_back_in_order(Board board, Prefix before, Prefix own, local Prefix* levels) {
  const uint tile = group_id();
  for (uint level = warp_id(); level < LEVELS && tile >> 5 * level != 0; level += WARPS) {
    const uint index = tile >> 5 * level;
    Prefix sum = no_prefix();
    if (lane_id() < index % 32) sum = await_prefix(board, level, index / 32 * 32 + lane_id());
    sum = group_exclusive_scan_in_warp(sum, WARP);
    if (lane_id() == WARP - 1) {
      levels[level] = sum;
      const bool completes_next_level = (tile + 1) % (32u << 5 * level) == 0;
      if (completes_next_level) {
        if (level != 0) own = await_prefix(board, level, index);
        post_prefix(board, level + 1, index / 32, extend(sum, own));
      }
    }
  }
  local_barrier();
  UNROLLED for (int level = LEVELS - 1; level >= 0; --level) {
    if (tile >> 5 * level != 0) before = extend(before, levels[level]);
  }
  return before;
}

KERNEL fold_tiles(FOLD_PARAMETERS, const global ulong* firsts, global ulong* words, uint stamp, uint ahead) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const Board board = {words, stamp};
  local FoldSpace space;
  local Prefix levels[LEVELS];
  if (job.idle) return;

  const ulong start = (ulong)group_id() * TILE;
  Items items;
  const Prefix own = begin_tile(&op, &job, start, firsts, &items, &space);
  if (local_id() == 0) post_prefix(board, 0, group_id(), own);
  if (ahead != 0) {
    term_prefetch_tile(&op, start + ahead, n);
#if CUTS_KEYS
    cut_prefetch_tile(&op, start + ahead, n);
#endif
  }
  const Prefix carry = look_back_in_order(board, first_prefix(&op), own, levels);
  end_tile(&op, &job, start, &items, carry, own, &space);
#if COUNTS_TAILS
  if (local_id() == 0 && group_id() == group_count() - 1) needed_store(&op, 0, tails_in(extend(carry, own)));
#endif
}
