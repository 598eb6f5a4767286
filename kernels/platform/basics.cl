#pragma once
#define INLINE CLTALLY_INLINE
#define UNROLLED _Pragma("unroll")
// For a loop of few rounds, which a compiler would spend time on unrolling.
#define ROLLED _Pragma("unroll 1")
// NVIDIA's compiler ignores a cap on registers for a kernel that states its group size.
#if REGISTER_CAP
#define KERNEL kernel void
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif
#if NVIDIA || defined(__clang__)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#define UNLIKELY(condition) (condition)
#endif

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

INLINE uint local_id(void) { return GROUP == 1 ? 0 : (uint)get_local_id(0); }
INLINE uint group_id(void) { return (uint)get_group_id(0); }
INLINE uint group_count(void) { return (uint)get_num_groups(0); }

INLINE void local_barrier(void) {
  if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);
}

// PoCL miscompiles some kernels that return ahead of a barrier, even if the whole group does. So this is
// only a short cut: what follows must also do nothing for an idle group.
#define RETURN_IF_IDLE(idle) \
  if ((NVIDIA || GROUP == 1) && (idle)) return

INLINE bool add_overflows(long a, long b, long* sum) {
#if defined(__x86_64__) || defined(__aarch64__)
  return __builtin_add_overflow(a, b, sum);
#else
  *sum = (ulong)a + b;
  return ((a ^ *sum) & (b ^ *sum)) < 0;
#endif
}

INLINE uint lowest_bit(uint bits) { return popcount(~bits & (bits - 1)); }

// The compiler would otherwise take only as many lanes as suit the loop's widest type.
#define VECTORISED _Pragma("clang loop vectorize_width(8)")
// The same for a loop over a tile, which then leaves no loop at all.
#define TILE_VECTORISED _Pragma("clang loop vectorize_width(8) interleave_count((TILE + 7) / 8)")

#define PREFETCH_BYTES 64
INLINE void prefetch_line(const global void* address) {
#if NVIDIA
  __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif defined(__x86_64__) || defined(__aarch64__)
  __builtin_prefetch((const void*)(size_t)address);
#endif
}
