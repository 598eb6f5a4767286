#pragma once
// Gives the keys of a tile their places in digit order, keeping the order of those with equal digits.
// A team of neighbouring work-items takes a stretch of the tile, a key each at a time, and each finds the
// peers that hold its digit. This is the warp-level multisplit of Ashkiani, Davidson, Meyer and Owens.
#include "sort/digits.cl"

#define TEAM (GROUP < 32 ? GROUP : 32)
#define TEAMS (GROUP / TEAM)
INLINE uint team_id(void) { return local_id() / TEAM; }
INLINE uint member_bit(void) { return 1u << local_id() % TEAM; }
INLINE bool is_last_of(uint peers) { return (peers & -2 * member_bit()) == 0; }

// Where this work-item's key k lies in the tile.
INLINE uint key_offset(uint k) { return team_id() * (TEAM * ITEMS) + local_id() % TEAM + k * TEAM; }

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

// Launches have one dimension, but NVIDIA's compiler cannot know that.
INLINE uint hidden_zero(void) { return NVIDIA ? (uint)get_group_id(1) : 0; }

// Makes the compiler find a digit anew. It would otherwise keep them all, for which there are no registers.
INLINE uint digit_again(term_t key, uint byte) {
  return digit_of(TERM_IS_FLOAT ? key + hidden_zero() : key, byte + hidden_zero());
}

#if NVIDIA
// Puts in `to` the lanes whose digit agrees with this lane's in one bit. The multiplication is a complement that
// spares the busy logic unit.
#define AGREEING(to, bit)                                                                                  \
  "and.b32 " to ", %1, " bit "; setp.ne.u32 p, " to ", 0; vote.sync.ballot.b32 " to ", p, -1; @!p mad.lo.s32 " to \
  ", " to ", %2, %2;"
#define KEEP_AGREEING(low, high) AGREEING("a", low) AGREEING("b", high) "lop3.b32 %0, %0, a, b, 0x80;"

INLINE uint peers_of(uint digit, bool present) {
  uint peers = ~0u;
  if (KEYS_MAY_BE_ABSENT) {
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(peers)
                     : "r"((uint)present));
  }
  __asm__ volatile("{ .reg .pred p; .reg .b32 a, b;" KEEP_AGREEING("1", "2") KEEP_AGREEING("4", "8")
                       KEEP_AGREEING("16", "32") KEEP_AGREEING("64", "128") "}"
                   : "+r"(peers)
                   : "r"(digit), "r"(~hidden_zero()));
  return peers;
}

INLINE void warp_barrier(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

// All work-items call this together. What lies past the input's end takes places too, which does no harm
// since it comes last.
INLINE uint take_place(local Team* team, uint digit, bool present) {
  const uint peers = peers_of(digit, present);
  const uint place = team->cursors[digit] + popcount(peers & (member_bit() - 1));
  warp_barrier();
  if ((present || !KEYS_MAY_BE_ABSENT) && is_last_of(peers)) team->cursors[digit] = place + 1;
  warp_barrier();
  return place;
}
#else
INLINE uint take_place(local Team* team, uint digit, bool present) {
  if (present) atomic_or(&team->peers[digit], member_bit());
  local_barrier();
  const uint peers = team->peers[digit];
  const uint place = team->cursors[digit] + popcount(peers & (member_bit() - 1));
  local_barrier();
  if (present && is_last_of(peers)) {
    team->cursors[digit] = place + 1;
    team->peers[digit] = 0;
  }
  local_barrier();
  return place;
}
#endif
