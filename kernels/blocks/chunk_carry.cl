#pragma once
// The start of an exact scan's second pass: the sum of the initial value and all earlier terms.
#include "blocks/chunk_sum.cl"
#include "blocks/flag_counts.cl"
#include "blocks/rounder.cl"
#include "platform/atomics.cl"

// The initial value has the result's type, so the carry needs the limbs of both types.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define FIRST_CARRY_LIMB LESSER(FIRST_LIMB, RESULT_LOWEST / 32)
#define END_CARRY_LIMB GREATER(FIRST_LIMB + LIMBS, (RESULT_HIGHEST + RESULT_DIGITS) / 32 + 1)

typedef struct {
  long limbs[END_CARRY_LIMB - FIRST_CARRY_LIMB];
  uint nonfinite;
  // The places that the prefixes of this chunk can reach: from `lowest` to below `ceiling`.
  uint lowest;
  uint ceiling;
} ChunkCarry;

INLINE local long* carry_limb(local ChunkCarry* carry, uint limb) {
  return &carry->limbs[limb - FIRST_CARRY_LIMB];
}

// The total of earlier calls, if any: one lane of an accumulator's planes. See src/stream/planes.hpp.
typedef struct {
  const global long* words;
  uint lanes;
  uint lane;
} Carried;

INLINE long carried_plane(Carried carried, uint plane) {
  return carried.words != 0 ? carried.words[plane * carried.lanes + carried.lane] : 0;
}

// Ends with a barrier.
INLINE void find_carry(const global ChunkSum* chunks, ulong chunk, result_t initial, Carried carried,
                       local ChunkCarry* carry) {
  const global ChunkSum* own = chunks + group_id();
  const bool finite_initial = result_nonfinite(initial) == 0;
  for (uint limb = FIRST_CARRY_LIMB + local_id(); limb < END_CARRY_LIMB; limb += GROUP) {
    const long earlier = limb - FIRST_LIMB < LIMBS ? carried_plane(carried, 1 + limb - FIRST_LIMB) : 0;
    *carry_limb(carry, limb) = earlier + (finite_initial ? digit_in(digits_of_result(initial), limb) : 0);
  }
  if (local_id() == 0) {
    carry->nonfinite = result_nonfinite(initial) | flags_of(carried_plane(carried, 0));
    carry->lowest = own->lowest;
    carry->ceiling =
        own->lowest > own->highest ? 0 : own->highest + TERM_DIGITS + (64 - (uint)clz(chunk - 1));
  }
  local_barrier();

  // Work-items that share a limb take the chunks in turn.
  const uint teams = GREATER(GROUP / LIMBS, 1);
  for (uint task = local_id(); task < teams * LIMBS; task += GROUP) {
    long sum = 0;
#pragma unroll 4
    for (uint c = task / LIMBS; c < group_id(); c += teams) sum += chunks[c].limbs[task % LIMBS];
    if (sum != 0) add_to_local(carry_limb(carry, FIRST_LIMB + task % LIMBS), sum);
  }
  uint nonfinite = 0;
  for (uint c = local_id(); c < group_id(); c += GROUP) nonfinite |= chunks[c].nonfinite;
  if (nonfinite != 0) atomic_or(&carry->nonfinite, nonfinite);
  local_barrier();

  for (uint limb = FIRST_CARRY_LIMB + local_id(); limb < END_CARRY_LIMB; limb += GROUP) {
    const ulong size = abs(*carry_limb(carry, limb));
    if (size != 0) {
      // Limbs are not normalised. One that holds a multiple of 2^32 must still be read, so it claims its own
      // last place.
      atomic_min(&carry->lowest, 32 * limb + min((uint)popcount(~size & (size - 1)), 31U));
      // One place more, as the limbs below may add as much again.
      atomic_max(&carry->ceiling, 32 * limb + 66 - (uint)clz(size));
    }
  }
  local_barrier();
}

// Whether all prefixes of the chunk are finite and fit in 128 bits with their sign.
INLINE bool is_narrow(const global ChunkSum* chunks, const local ChunkCarry* carry) {
  const bool fits = carry->ceiling <= carry->lowest || carry->ceiling - carry->lowest <= 126;
  return fits && (carry->nonfinite | chunks[group_id()].nonfinite) == 0;
}
