#pragma once
// A team of TEAM work-items holds a row's keys in private memory, up to KEYS each, and finds one of a given
// rank by bisection: it counts the keys up to a pivot, and no key ever moves. A team lies within a warp or
// is the whole group. All work-items of a group call these functions together.
#include "order/rows.cl"
#include "platform/warp.cl"

#define TEAMS (GROUP / TEAM)
INLINE uint member_id(void) { return local_id() % TEAM; }

// A work-item's keys are used in batches, so that a short row costs less.
#define BATCH 8
INLINE uint keys_used(uint length) { return (length + TEAM * BATCH - 1) / (TEAM * BATCH) * BATCH; }

#if GROUP == 1
#define FOR_KEYS(k, used) \
  _Pragma("clang loop vectorize_width(8) interleave_count(1)") for (uint k = 0; k < (used); ++k)
#else
#define FOR_KEYS(k, used)                                     \
  UNROLLED for (uint batch = 0; batch < KEYS; batch += BATCH) \
    if (batch < (used)) UNROLLED for (uint k = batch; k < batch + BATCH; ++k)
#endif

#define RAKES (WARPS < 16 ? WARPS : 16)
typedef struct {
  Key warps[WARPS];
  // Without volatile, Intel's CPU compiler gives wrong totals where it can read them all at once.
  volatile Key rakes[RAKES];
} TeamSpace;

// The sum of 32-bit counts, or else the greatest key.
INLINE Key combined(Key a, Key b, bool adds) { return adds ? (uint)a + (uint)b : max(a, b); }

INLINE Key team_combined(Key value, bool adds, local TeamSpace* space) {
  if (TEAM >= WARP && (adds || sizeof(Key) == 4)) {
    value = adds ? warp_count(value) : warp_max(value);
  } else {
    UNROLLED for (uint mask = (TEAM < WARP ? TEAM : WARP) / 2; mask > 0; mask /= 2) {
      const bool is_short = adds || sizeof(Key) == 4;
      value = combined(value, is_short ? shuffle_xor(value, mask) : (Key)shuffle_long_xor(value, mask), adds);
    }
  }
#if TEAM > WARP
  if (lane_id() == 0) space->warps[warp_id()] = value;
  local_barrier();
#if WARPS <= WARP
  value = lane_id() < WARPS ? space->warps[lane_id()] : 0;
  if (adds || sizeof(Key) == 4) {
    value = adds ? warp_count(value) : warp_max(value);
  } else {
    UNROLLED for (uint mask = WARP / 2; mask > 0; mask /= 2) {
      value = max(value, (Key)shuffle_long_xor(value, mask));
    }
  }
  local_barrier();
#else
  if (local_id() < RAKES) {
    Key rake = 0;
    for (uint w = local_id(); w < WARPS; w += RAKES) rake = combined(rake, space->warps[w], adds);
    space->rakes[local_id()] = rake;
  }
  local_barrier();
  value = 0;
  for (uint r = 0; r < RAKES; ++r) value = combined(value, space->rakes[r], adds);
#endif
#endif
  return value;
}

INLINE uint team_count(uint count, local TeamSpace* space) { return team_combined(count, true, space); }
INLINE Key team_max(Key key, local TeamSpace* space) { return team_combined(key, false, space); }
INLINE Key team_min(Key key, local TeamSpace* space) { return ~team_max(~key, space); }

// There are `count` keys up to `high`, and the one that is sought is not below `low`.
typedef struct {
  Key low;
  Key high;
  uint count;
} Range;

INLINE Range no_range(void) { return (Range){NO_KEY, 0, 0}; }

// Returns what the key's place is to hold.
INLINE Key include_key(Range* range, Key key, bool present) {
  const Key held = present ? key : NO_KEY;
  range->low = min(range->low, held);
  range->high = max(range->high, present ? key : 0);
  range->count += present;
  return held;
}

INLINE Range team_range(Range own, local TeamSpace* space) {
  const Key low = team_min(own.low, space);
  const Key high = team_max(own.high, space);
  return (Range){low, high, team_count(own.count, space)};
}

// Narrows the range until just `wanted` keys are up to its end, or else any others there equal that end.
INLINE Range bisect(const Key* keys, uint used, Range range, uint wanted, local TeamSpace* space) {
  bool goes_on = range.low < range.high && wanted < range.count;
  do {
    const Key pivot = range.low + (range.high - range.low) / 2;
    uint own = 0;
    FOR_KEYS(k, used) own += keys[k] <= pivot;
    const uint count = team_count(own, space);
    if (goes_on && count < wanted) range.low = pivot + 1;
    if (goes_on && count >= wanted) range = (Range){range.low, pivot, count};
    goes_on = goes_on && range.low < range.high && count != wanted;
  } while (TEAM > 1 && TEAM < WARP ? warp_any(goes_on) : goes_on);
  return range;
}

typedef struct {
  Key lower;
  // NO_KEY if there is none.
  Key upper;
} Neighbours;

// The key of this rank, from 0, and the next.
INLINE Neighbours keys_of_rank(const Key* keys, uint used, Range range, uint rank, local TeamSpace* space) {
  range = bisect(keys, used, range, rank + 1, space);
  Key lower = 0;
  Key upper = NO_KEY;
  FOR_KEYS(k, used) {
    lower = max(lower, keys[k] <= range.high ? keys[k] : 0);
    upper = min(upper, keys[k] <= range.high ? NO_KEY : keys[k]);
  }
  lower = team_max(lower, space);
  upper = team_min(upper, space);
  return (Neighbours){lower, range.count > rank + 1 ? lower : upper};
}
