// Comes before everything else, users' expressions included.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Private arrays stay in registers only if calls are inlined and loops unrolled. Oclgrind cannot run
// what its compiler's inliner leaves behind.
#ifdef CLTALLY_SIMULATED
#define CLTALLY_INLINE static
#else
#define CLTALLY_INLINE static inline __attribute__((always_inline))
#endif
