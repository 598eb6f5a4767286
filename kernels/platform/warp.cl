#pragma once
// Work-items that run in step. Where nothing says that any do, a warp is one work-item.
#if NVIDIA
#define WARP 32

#define DEFINE_SHUFFLE(name, instruction, last_lane)                                                 \
  INLINE uint name(uint word, uint operand) {                                                        \
    uint moved;                                                                                      \
    __asm__ volatile(instruction " %0, %1, %2, " last_lane ", -1;" : "=r"(moved) : "r"(word), "r"(operand)); \
    return moved;                                                                                    \
  }
DEFINE_SHUFFLE(shuffle_up, "shfl.sync.up.b32", "0")
DEFINE_SHUFFLE(shuffle_xor, "shfl.sync.bfly.b32", "31")
DEFINE_SHUFFLE(shuffle_from, "shfl.sync.idx.b32", "31")

INLINE bool warp_any(bool condition) {
  uint any_lane;
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, -1; selp.u32 %0, 1, 0, p; }"
      : "=r"(any_lane)
      : "r"((uint)condition));
  return any_lane;
}

// Lanes leave a loop one by one, and shuffles are slow until they meet again.
INLINE void rejoin_warp(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }
#else
#define WARP 1
INLINE uint shuffle_up(uint word, uint distance) { return word; }
INLINE uint shuffle_xor(uint word, uint mask) { return word; }
INLINE uint shuffle_from(uint word, uint lane) { return word; }
INLINE bool warp_any(bool condition) { return condition; }
INLINE void rejoin_warp(void) {}
#endif

// Sub-groups are no warps: their size, and which work-items they hold, is the compiler's choice.
#if DEVICE_HAS_SUB_GROUPS && defined(cl_intel_subgroups)
#define SUB_GROUPS 1
#elif DEVICE_HAS_SUB_GROUPS && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SUB_GROUPS 1
#else
#define SUB_GROUPS 0
#endif

#define WARPS (GROUP / WARP)
INLINE uint lane_id(void) { return local_id() % WARP; }
INLINE uint warp_id(void) { return local_id() / WARP; }

// Defines `name`, which applies `shuffle` to every word of a `Type`.
#define DEFINE_WIDE_SHUFFLE(Type, name, shuffle)                                                \
  INLINE Type name(Type value, uint operand) {                                                  \
    union {                                                                                     \
      Type whole;                                                                               \
      uint words[sizeof(Type) / 4];                                                             \
    } parts = {value};                                                                          \
    UNROLLED for (uint w = 0; w < sizeof(Type) / 4; ++w) {                                      \
      parts.words[w] = shuffle(parts.words[w], operand);                                        \
    }                                                                                           \
    return parts.whole;                                                                         \
  }

DEFINE_WIDE_SHUFFLE(long, shuffle_long_xor, shuffle_xor)

INLINE long warp_sum(long value) {
  UNROLLED for (uint mask = WARP / 2; mask > 0; mask /= 2) value += (ulong)shuffle_long_xor(value, mask);
  return value;
}

INLINE uint warp_count(uint value) {
#if NVIDIA >= 80
  __asm__ volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(value));
#else
  UNROLLED for (uint mask = WARP / 2; mask > 0; mask /= 2) value += shuffle_xor(value, mask);
#endif
  return value;
}

INLINE uint warp_max(uint value) {
#if NVIDIA >= 80
  __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(value));
#else
  UNROLLED for (uint mask = WARP / 2; mask > 0; mask /= 2) value = max(value, shuffle_xor(value, mask));
#endif
  return value;
}

INLINE uint warp_min(uint value) { return ~warp_max(~value); }
