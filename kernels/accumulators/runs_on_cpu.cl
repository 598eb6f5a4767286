#pragma once
// How a CPU's accumulators read a run of terms.
#include "cpu/prefetch.cl"
#include "platform/streaming.cl"

// The terms in a loop that vectorises, between two rounds of prefetches.
#define VECTOR_BLOCK (512 / TERM_SIZE)

// Asks for what lies a little beyond these terms. Only an array may be asked for what it does not have.
INLINE void prefetch_block(const Operands* op, ulong i, uint count) {
#if TERM_IS_ARRAY
  PREFETCH_RUN(term, i + AHEAD_BYTES / TERM_SIZE, count);
#endif
}

// Copies terms of a fused input, which goes on at least up to `end`.
INLINE void load_terms(const Operands* op, ulong start, uint count, ulong end, term_t* terms) {
  ulong k = 0;
#ifdef HAS_VIEWS
  // A view finds a packet with the divisions that one element takes.
  for (; k + PACKET <= count; k += PACKET) term_load_packet(op, start + k, terms + k);
#endif
  for (; k < count; ++k) {
#ifdef GATHERS
    if (start + k + 64 < end) term_prefetch(op, start + k + 64);
#endif
    // Loaded in place, an element that may be absent would take a masked store.
    term_t x;
    term_load(op, start + k, &x);
    terms[k] = x;
  }
}
