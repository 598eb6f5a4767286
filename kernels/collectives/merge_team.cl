#pragma once
// Merges the accumulators of a team, in order. A group holds one team or several of the same size.
#include "collectives/parts.cl"
#include "platform/warp.cl"

typedef struct {
  uint size;
  // This work-item's place in its team. One in no team has `size` or more.
  uint member;
  // From one member's local id to the next. If it is 1, the size is a power of two.
  uint stride;
} Team;

INLINE Team whole_group(void) { return (Team){GROUP, local_id(), 1}; }

typedef struct {
  Part parts[GROUP];
  Parts shared;
} TeamSpace;

DEFINE_WIDE_SHUFFLE(Part, shuffle_part_xor, shuffle_xor)

INLINE Part merge_part(Part part, Team team, local TeamSpace* space) {
  uint distance = 1;
#if NVIDIA
  // A large part takes long to compile five times over.
#pragma unroll(sizeof(Part) > 32 ? 1 : 5)
  for (uint mask = 1; mask < WARP; mask *= 2) {
    if (team.stride != 1 || mask >= team.size) break;
    part = join_parts(part, shuffle_part_xor(part, mask));
    distance = 2 * mask;
  }
  if (distance >= team.size) return part;
#endif
  do {
    const uint place = team.member & (2 * distance - 1);
    if (place == distance) space->parts[local_id()] = part;
    local_barrier();
    if (place == 0 && team.member + distance < team.size) {
      part = join_parts(part, space->parts[local_id() + distance * team.stride]);
    }
  } while ((distance *= 2) < team.size);
  local_barrier();
  return part;
}

// Member 0 gets the team's total. The whole group must call it, and may do so again at once.
INLINE void merge_team(total_t* total, Team team, local TeamSpace* space) {
  const Parts parts = parts_in_group(total, &space->shared);
  int p = FIRST_PART;
  do {
    set_part(total, p, merge_part(part_of(total, p), team, space));
  } while ((p = next_part(&parts, p)) >= 0);
}
