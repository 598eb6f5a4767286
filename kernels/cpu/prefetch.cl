#pragma once
// A core's own prefetcher keeps too few lines in flight, and stops at the end of each small page.

// How far ahead a loop that does little else asks for its input.
#define AHEAD_BYTES 2048

#define PREFETCH_RUN(input, start, length)                                                    \
  UNROLLED for (uint k = 0; k < (length); k += (PREFETCH_BYTES - 1) / sizeof(input##_t) + 1) \
      input##_prefetch(op, (start) + k)

// For a line that is some thousands of bytes away. A core has more room for requests to its second cache.
INLINE void prefetch_later(const global void* address) {
#if defined(__x86_64__) || defined(__aarch64__)
  __builtin_prefetch((const void*)(size_t)address, 0, 2);
#endif
}
