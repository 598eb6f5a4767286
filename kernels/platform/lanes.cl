#pragma once
// What x86 does to eight lanes in one instruction, and OpenCL's built-in functions in many.

INLINE bool all_lanes(int8 tests) {
#ifdef __AVX__
  return __builtin_ia32_movmskps256(as_float8(tests)) == 0xff;
#else
  return all(tests);
#endif
}

#ifdef __AVX2__
#define HAS_PERMUTE 1

// Word k of `to` is the word of `from` that nibble k of `sources` names. Neither needs to be aligned.
INLINE void permute_words(const global void* from, uint sources, void* to) {
  typedef int8 __attribute__((may_alias, aligned(1))) Words;
  const int8 nibbles = (int8)sources >> (int8)(0, 4, 8, 12, 16, 20, 24, 28);
  *(Words*)to = __builtin_ia32_permvarsi256(*(const global Words*)from, nibbles);
}
#else
#define HAS_PERMUTE 0
#endif
