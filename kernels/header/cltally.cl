// The header for users' kernels; docs/kernels.md describes it. Every name in it starts with cltally_ or
// CLTALLY_, and those that end in _ are private. src/launch/codegen/kernel_header.cpp adds header/exact.cl.
#define CLTALLY_NVIDIA_ ${nvidia}
#define CLTALLY_RAKES_ ${rakes}
#define CLTALLY_INT64_ATOMICS_ ${int64_atomics}
#define CLTALLY_BARRIER_() barrier(CLK_LOCAL_MEM_FENCE)
#define CLTALLY_END_TURN_() CLTALLY_BARRIER_()
#if ${nvidia}
#define CLTALLY_END_SCAN_() CLTALLY_BARRIER_()
#else
#define CLTALLY_END_SCAN_()
#endif
#if ${simulated}
// Oclgrind cannot run what its compiler's inliner leaves behind.
#define CLTALLY_INLINE_ static __attribute__((noinline, unused))
#else
#define CLTALLY_INLINE_ static inline __attribute__((always_inline, unused))
#endif

#include "header/group.cl"
#include "header/numbers.cl"
#include "header/append.cl"
#include "header/bins.cl"
