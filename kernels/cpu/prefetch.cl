#pragma once
// A core's own prefetcher keeps too few lines in flight, and stops at the end of each small page.

// How far ahead a loop that does little else asks for its input.
#define AHEAD_BYTES 2048

#define PREFETCH_RUN(input, start, length)                                                    \
  UNROLLED for (uint k = 0; k < (length); k += (PREFETCH_BYTES - 1) / sizeof(input##_t) + 1) \
      input##_prefetch(op, (start) + k)
