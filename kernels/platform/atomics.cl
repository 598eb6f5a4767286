#pragma once
#if INT64_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// Adds to a 64-bit word one half at a time. The sum is right once every addition is done.
#define ADD_BY_HALVES(space, target, value)                                    \
  do {                                                                         \
    space uint* halves = (space uint*)(target);                                \
    const uint low = (uint)(value);                                            \
    const uint high = (uint)((value) >> 32) + (atomic_add(halves, low) > ~low); \
    if (high != 0) atomic_add(halves + 1, high);                               \
  } while (0)

INLINE void add_to_local(local long* target, long value) {
#if GROUP == 1
  *target = (ulong)*target + value;
#else
  ADD_BY_HALVES(local, target, value);
#endif
}

INLINE void add_to_global(global long* target, long value) {
#if NVIDIA
  __asm__ volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(target), "l"(value) : "memory");
#elif INT64_ATOMICS
  if (GROUP == 1 && group_count() == 1) {
    *target = (ulong)*target + value;
  } else {
    atom_add(target, value);
  }
#else
  ADD_BY_HALVES(global, target, value);
#endif
}

INLINE void raise_local(local uint* target, uint value) {
#if GROUP == 1
  *target = max(*target, value);
#else
  atomic_max(target, value);
#endif
}

// Makes `claimant` the owner of a slot that is still `unowned`. Returns whether it is the owner.
INLINE bool claim(local uint* owner, uint unowned, uint claimant) {
#if GROUP == 1
  const uint found = *owner;
  if (found == unowned) *owner = claimant;
#elif NVIDIA
  // A volatile load is a relaxed atomic there, and unlike an exchange it does not take turns.
  uint found = *(volatile local uint*)owner;
  if (found == unowned) found = atomic_cmpxchg(owner, unowned, claimant);
#else
  const uint found = atomic_cmpxchg(owner, unowned, claimant);
#endif
  return found == unowned || found == claimant;
}

// OpenCL 1.2 has no atomic load, but in PTX and on these CPUs a volatile load is one, and unlike a change of
// nothing it does not take turns.
#if VOLATILE_IS_ATOMIC || defined(__x86_64__) || defined(__aarch64__)
#define HAS_ATOMIC_LOADS 1
#else
#define HAS_ATOMIC_LOADS 0
#endif

// Reads a word that other groups change with atomics.
INLINE uint peek(volatile global uint* word) {
#if HAS_ATOMIC_LOADS
  return *word;
#else
  return atomic_or(word, 0u);
#endif
}

#if INT64_ATOMICS
INLINE ulong peek_long(volatile global ulong* word) {
#if HAS_ATOMIC_LOADS
  return *word;
#else
  return atom_add(word, 0ul);
#endif
}
#endif

#if INT64_ATOMICS && defined(cl_khr_fp64)
// Adds to a word that holds a double, and returns what it held.
INLINE double fetch_add_double(global long* word, double value) {
#if NVIDIA >= 60
  __asm__ volatile("atom.global.add.f64 %0, [%1], %0;" : "+d"(value) : "l"(word) : "memory");
  return value;
#else
  for (long expected = 0, found;; expected = found) {
    found = atom_cmpxchg(word, expected, as_long(as_double(expected) + value));
    if (found == expected) return as_double(found);
  }
#endif
}
#endif

// Between two peeks, leaves a core to the other thread that shares it.
INLINE void relax(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

#if NVIDIA
// Words that other work-groups write and read while they run.
INLINE ulong load_published(const global ulong* word) {
  ulong value;
  __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}

INLINE void publish(global ulong* word, ulong value) {
  __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

// Around such a word, it makes one group's earlier writes visible to another's later reads.
INLINE void device_fence(void) { __asm__ volatile("fence.acq_rel.gpu;" ::: "memory"); }

// True in the group that gets here last, which then sees what the others wrote. The ticket ends at zero.
INLINE bool is_last_group(global uint* ticket, local uint* drawn) {
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  const uint last = group_count() - 1;
  if (last == 0) return true;
  if (local_id() == 0) {
    uint number;
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(number)
                     : "l"(ticket), "r"(last)
                     : "memory");
    *drawn = number;
  }
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  return *drawn == last;
}
#endif
