#pragma once
// Stores that go past the caches. A core otherwise reads each line of memory before it overwrites it.

#define STREAMED_BYTES 32

// A smaller result is better left in the caches, for whatever reads it next.
INLINE bool is_worth_streaming(ulong bytes) { return bytes >= MIN_UNCACHED_BYTES; }

// `to` is a multiple of STREAMED_BYTES.
INLINE void stream_words(global uint8* to, uint8 words) {
#ifdef __x86_64__
  __builtin_nontemporal_store(words, to);
#else
  *to = words;
#endif
}

// Other cores may not see what was streamed until after this.
INLINE void end_streaming(void) {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}
