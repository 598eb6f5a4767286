#pragma once
// Gives the keys of a tile their places in digit order, keeping the order of those with equal digits.
// A team of neighbouring work-items takes a stretch of the tile, a key each at a time, and each finds the
// peers that hold its digit. This is the warp-level multisplit of Ashkiani, Davidson, Meyer and Owens.
#include "blocks/sort_digits.cl"

#define TEAM (GROUP < 32 ? GROUP : 32)
#define TEAMS (GROUP / TEAM)
INLINE uint team_id(void) { return local_id() / TEAM; }
INLINE uint member_bit(void) { return 1u << local_id() % TEAM; }

// Where this work-item's key k lies in the tile.
INLINE uint key_offset(uint k) { return team_id() * (TEAM * ITEMS) + local_id() % TEAM + k * TEAM; }
INLINE bool is_within(uint k, uint size) { return size == TILE || key_offset(k) < size; }

typedef struct {
  // First how many keys have each digit, and then the next place for one.
  uint cursors[DIGITS];
#if !NVIDIA
  uint peers[DIGITS];
#endif
} Team;

INLINE void clear_teams(local Team* teams) {
  for (uint k = local_id(); k < TEAMS * sizeof(Team) / sizeof(uint); k += GROUP) ((local uint*)teams)[k] = 0;
}

// The same number, but the compiler will compute from it afresh instead of keeping results in registers.
INLINE uint unshared(uint word) {
#if NVIDIA
  __asm__ volatile("" : "+r"(word));
#endif
  return word;
}

#if NVIDIA
// The lanes whose `word` agrees with this lane's in the one bit that `bit` has set.
INLINE uint lanes_agreeing(uint word, uint bit) {
  uint lanes;
  __asm__ volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                   "  vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                   : "=r"(lanes)
                   : "r"(word), "r"(bit));
  return lanes;
}

// All work-items call this together. `is_whole` promises that every key is present.
INLINE uint take_place(local Team* team, uint digit, bool present, bool is_whole) {
  uint peers = is_whole ? ~0u : lanes_agreeing(present, 1);
  UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) peers &= lanes_agreeing(digit, bit);
  const uint leader = 31 - clz(peers);
  const uint earlier = popcount(peers & (member_bit() - 1));
  uint first = 0;
  if (present && lane_id() == leader) first = atomic_add(&team->cursors[digit], earlier + 1);
  return shuffle_from(first, leader) + earlier;
}
#else
INLINE uint take_place(local Team* team, uint digit, bool present, bool is_whole) {
  if (present) atomic_or(&team->peers[digit], member_bit());
  local_barrier();
  const uint peers = team->peers[digit];
  const uint place = team->cursors[digit] + popcount(peers & (member_bit() - 1));
  local_barrier();
  if (present && peers / 2 < member_bit()) {
    team->cursors[digit] = place + 1;
    team->peers[digit] = 0;
  }
  local_barrier();
  return place;
}
#endif
