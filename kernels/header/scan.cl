#pragma once
// A work-group scan at any group size, for users' kernels and for ours. Operands keep their order.
//
// CLTALLY_DEFINE_SCAN_ defines `T name(T value, T* total, local name_space* space)`, which returns the
// values of the earlier work-items combined. `size` and `id` are expressions for the size of the group and
// the work-item's place in it, and `space` serves `slots` work-items at once. Call CLTALLY_END_SCAN_, or in
// the library put a barrier, before using `space` again.

// A gap after each sweep of the banks lets work-items read runs of neighbours without conflicts.
#define CLTALLY_PADDED_(T, index) ((index) + (index) / (sizeof(T) < 128 ? 128 / sizeof(T) : 1))
#define CLTALLY_UNROLLED_ _Pragma("unroll")

#if CLTALLY_NVIDIA_
#define CLTALLY_DEFINE_SHUFFLE_(name, T, instruction, last_lane)       \
  CLTALLY_INLINE_ T name(T value, uint operand) {                      \
    union {                                                            \
      T whole;                                                         \
      uint words[(sizeof(T) + 3) / 4];                                 \
    } parts = {value};                                                 \
    CLTALLY_UNROLLED_ for (uint w = 0; w < (sizeof(T) + 3) / 4; ++w) { \
      __asm__ volatile(instruction " %0, %1, %2, " last_lane ", -1;"   \
                       : "=r"(parts.words[w])                          \
                       : "r"(parts.words[w]), "r"(operand));           \
    }                                                                  \
    return parts.whole;                                                \
  }

// Each warp scans its own values, then the totals of all warps. A last warp that is not whole lacks the
// lanes for that, so such a group goes through the totals one by one.
#define CLTALLY_DEFINE_SCAN_(name, T, combine, identity, slots, size, id)                        \
  typedef struct {                                                                               \
    T warps[((slots) + 31) / 32];                                                                \
  } name##_space;                                                                                \
  CLTALLY_DEFINE_SHUFFLE_(name##_up, T, "shfl.sync.up.b32", "0")                                 \
  CLTALLY_DEFINE_SHUFFLE_(name##_from, T, "shfl.sync.idx.b32", "31")                             \
                                                                                                 \
  CLTALLY_INLINE_ T name##_in_warp(T value, uint lanes) {                                        \
    CLTALLY_UNROLLED_ for (uint distance = 1; distance < 32; distance *= 2) {                    \
      if (distance >= lanes) break;                                                              \
      const T earlier = name##_up(value, distance);                                              \
      if ((id) % 32 >= distance) value = combine(earlier, value);                                \
    }                                                                                            \
    return value;                                                                                \
  }                                                                                              \
                                                                                                 \
  CLTALLY_INLINE_ T name(T value, T* total, local name##_space* space) {                         \
    const T none = identity;                                                                     \
    const uint lane = (id) % 32, warp = (id) / 32, warps = ((size) + 31) / 32;                   \
    const T through_lane = name##_in_warp(value, 32);                                            \
    if (lane == 31 || ((size) % 32 != 0 && (id) == (size)-1)) space->warps[warp] = through_lane; \
    CLTALLY_BARRIER_();                                                                          \
    T earlier_warps = none;                                                                      \
    if ((size) % 32 == 0) {                                                                      \
      const T through_warp = name##_in_warp(space->warps[min(lane, warps - 1)], warps);          \
      *total = name##_from(through_warp, warps - 1);                                             \
      earlier_warps = name##_from(through_warp, warp - 1);                                       \
    } else {                                                                                     \
      *total = none;                                                                             \
      for (uint w = 0; w < warps; ++w) {                                                         \
        if (w == warp) earlier_warps = *total;                                                   \
        *total = combine(*total, space->warps[w]);                                               \
      }                                                                                          \
    }                                                                                            \
    const T earlier_lanes = name##_up(through_lane, 1);                                          \
    return combine((warp > 0 ? earlier_warps : none), (lane > 0 ? earlier_lanes : none));        \
  }
#else
// The group takes turns of `slots` work-items. In each, a few work-items rake through a run of values.
// No barrier may be conditional, even on a loop's being entered: each doubles PoCL's time to compile.
#define CLTALLY_DEFINE_SCAN_(name, T, combine, identity, slots, size, id)                             \
  typedef struct {                                                                                    \
    T values[CLTALLY_PADDED_(T, slots)];                                                              \
    T rakes[CLTALLY_RAKES_];                                                                          \
  } name##_space;                                                                                     \
                                                                                                      \
  CLTALLY_INLINE_ T name##_turn(T value, T* total, uint own, uint count, local name##_space* space) { \
    const T none = identity;                                                                          \
    const uint length = (count + CLTALLY_RAKES_ - 1) / CLTALLY_RAKES_;                                \
    const uint rakes = (count + length - 1) / length;                                                 \
    if (own < count) space->values[CLTALLY_PADDED_(T, own)] = value;                                  \
    CLTALLY_BARRIER_();                                                                               \
    if (own < rakes) {                                                                                \
      T running = none;                                                                               \
      for (uint k = 0; k < length && (count % length == 0 || own * length + k < count); ++k) {        \
        local T* slot = &space->values[CLTALLY_PADDED_(T, own * length + k)];                         \
        const T next = combine(running, *slot);                                                       \
        *slot = running;                                                                              \
        running = next;                                                                               \
      }                                                                                               \
      space->rakes[own] = running;                                                                    \
    }                                                                                                 \
    CLTALLY_BARRIER_();                                                                               \
    T earlier = *total;                                                                               \
    for (uint rake = 0; rake < rakes; ++rake) {                                                       \
      if (rake == own / length) earlier = *total;                                                     \
      *total = combine(*total, space->rakes[rake]);                                                   \
    }                                                                                                 \
    return own < count ? combine(earlier, space->values[CLTALLY_PADDED_(T, own)]) : value;            \
  }                                                                                                   \
                                                                                                      \
  CLTALLY_INLINE_ T name(T value, T* total, local name##_space* space) {                              \
    const T none = identity;                                                                          \
    *total = none;                                                                                    \
    uint first = 0;                                                                                   \
    do {                                                                                              \
      const uint count = min((uint)(slots), (size)-first);                                            \
      value = name##_turn(value, total, (id)-first, count, space);                                    \
      CLTALLY_END_TURN_();                                                                            \
    } while ((first += (slots)) < (size));                                                            \
    return value;                                                                                     \
  }
#endif
