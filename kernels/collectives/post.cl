#pragma once
// How a group on an NVIDIA GPU hands a value to another that is running. Each 64-bit word has 32 bits of the
// value under a tag, so it speaks for itself and needs no fence. The tag's top bit is free for a flag.
#include "platform/atomics.cl"

#define POST_FLAG 0x80000000u

// The words of a value lie `step` apart. Follow `await` by rejoin_warp().
#define DEFINE_POST(Type, step, post, await)                                        \
  typedef union {                                                                   \
    Type whole;                                                                     \
    uint words[sizeof(Type) / 4];                                                   \
  } post##_words;                                                                   \
                                                                                    \
  INLINE void post(global ulong* to, uint tag, Type value) {                        \
    const post##_words parts = {value};                                             \
    UNROLLED for (uint w = 0; w < sizeof(Type) / 4; ++w) {                          \
      publish(to + w * (step), upsample(tag, parts.words[w]));                      \
    }                                                                               \
  }                                                                                 \
                                                                                    \
  INLINE Type await(const global ulong* from, uint tag, bool* has_flag) {           \
    post##_words parts;                                                             \
    uint first, differences;                                                        \
    do {                                                                            \
      UNROLLED for (uint w = 0; w < sizeof(Type) / 4; ++w) {                        \
        const ulong word = load_published(from + w * (step));                       \
        parts.words[w] = (uint)word;                                                \
        if (w == 0) first = word >> 32;                                             \
        differences = w == 0 ? (first ^ tag) << 1 : differences | ((uint)(word >> 32) ^ first); \
      }                                                                             \
    } while (differences != 0);                                                     \
    *has_flag = (first & POST_FLAG) != 0;                                           \
    return parts.whole;                                                             \
  }
