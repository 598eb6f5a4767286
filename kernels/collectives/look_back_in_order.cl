#pragma once
// A decoupled look-back for any Carry, with totals alone and no prefixes: level 0 has the total of each
// tile, level 1 of each 32 tiles, and so on. A tile reads under 32 totals per level, all at once. How they are
// grouped thus depends on no timing, and float scans repeat.
#define LOOK_BACK_LEVELS 6

typedef struct {
  Carry levels[LOOK_BACK_LEVELS];
  // For a kernel that looks at the tile before its own first.
  Carry previous;
} LookBackSpace;

DEFINE_WIDE_SHUFFLE(Carry, shuffle_carry_up, shuffle_up)

INLINE global ulong* entry_in_level(TileState state, uint level, uint index) {
  for (uint below = 0; below < level; ++below) index += (group_count() >> 5 * below) / 32 * 32 + 32;
  return entry_of(state, index);
}

INLINE void post_total(TileState state, uint level, uint index, Carry total) {
  post_carry(entry_in_level(state, level, index), state.stamp, total);
}

INLINE Carry await_total(TileState state, uint level, uint index) {
  bool unused;
  return await_carry(entry_in_level(state, level, index), state.stamp, &unused);
}

// The last lane gets those of all lanes joined.
INLINE Carry join_lanes(Carry own) {
  UNROLLED for (uint distance = 1; distance < WARP; distance *= 2) {
    own = JOIN_CARRIES(shuffle_carry_up(own, distance), own);
  }
  return own;
}

// The kernel may know a quicker way. The lanes from `count` on have NO_CARRY.
#ifndef JOIN_LANES
#define JOIN_LANES(own, count) join_lanes(own)
#endif

INLINE Carry carry_into_tile(const Operands* op, TileState state, Carry own, local LookBackSpace* space) {
  const uint tile = group_id();
  for (uint level = warp_id(); level < LOOK_BACK_LEVELS && tile >> 5 * level != 0; level += WARPS) {
    const uint index = tile >> 5 * level;
    Carry sum = NO_CARRY;
    if (lane_id() < index % 32) sum = await_total(state, level, index / 32 * 32 + lane_id());
    rejoin_warp();
    sum = JOIN_LANES(sum, index % 32);
    if (lane_id() == WARP - 1) {
      space->levels[level] = sum;
      const bool completes_next_level = (tile + 1) % (32u << 5 * level) == 0;
      if (completes_next_level) {
        if (level != 0) own = await_total(state, level, index);
        post_total(state, level + 1, index / 32, JOIN_CARRIES(sum, own));
      }
    }
  }
  local_barrier();
  Carry earlier = NO_CARRY;
  UNROLLED for (int level = LOOK_BACK_LEVELS - 1; level >= 0; --level) {
    if (tile >> 5 * level != 0) earlier = JOIN_CARRIES(earlier, space->levels[level]);
  }
  return earlier;
}
