// Comes before everything else, users' expressions included.
#pragma OPENCL FP_CONTRACT OFF

// What CLTALLY_MASK takes away must fail to compile, as on a device that lacks it.
#ifdef CLTALLY_NO_FP64
#undef cl_khr_fp64
#undef as_double
#undef as_double2
#undef as_double4
#undef as_double8
#define double double_is_not_available
#define double2 double
#define double3 double
#define double4 double
#define double8 double
#define double16 double
#define as_double double
#define as_double2 double
#define as_double4 double
#define as_double8 double
#endif
#ifdef CLTALLY_NO_INT64_ATOMICS
#undef cl_khr_int64_base_atomics
#pragma GCC poison atom_add atom_sub atom_xchg atom_inc atom_dec atom_cmpxchg
#pragma GCC poison atom_min atom_max atom_and atom_or atom_xor
#endif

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

// NVIDIA's compiler answers these from registers that only its OpenCL driver fills.
#ifdef CLTALLY_CUDA
#define CLTALLY_REGISTER_(name)                                                          \
  CLTALLY_INLINE size_t cltally_##name##_(uint axis) {                                   \
    uint value;                                                                          \
    if (axis == 0) {                                                                     \
      __asm__("mov.u32 %0, %%" #name ".x;" : "=r"(value));                               \
    } else {                                                                             \
      __asm__("mov.u32 %0, %%" #name ".y;" : "=r"(value));                               \
    }                                                                                    \
    return value;                                                                        \
  }
CLTALLY_REGISTER_(ctaid)
CLTALLY_REGISTER_(nctaid)
#define get_group_id(axis) cltally_ctaid_(axis)
#define get_num_groups(axis) cltally_nctaid_(axis)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#endif
