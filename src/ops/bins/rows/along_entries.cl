// How a CPU adds up a task whose rows have one column: neighbouring entries share a packet.
#define RUN 64

// Gathering a run of terms in memory is quicker than putting vectors together in registers.
INLINE Total add_packets(const Operands* op, ulong entry, ulong end) {
  Totals totals;
  clear_totals(&totals);
  for (; entry < end; entry += RUN) {
    const ulong count = min(end - entry, (ulong)RUN);
    term_t x[RUN];
    _Pragma("clang loop vectorize(disable) unroll(disable)") for (ulong first = 0; first < count; first += PACKET) {
      // Neighbouring entries often share a cache line, so it is enough to ask for some.
      const ulong later = min(entry + first + RUN, end - PACKET);
      UNROLLED for (uint k = 0; k < PACKET; k += 3) term_prefetch(op, position_of(op, later + k));
      UNROLLED for (uint k = 0; k < PACKET; ++k) {
        term_t term;
        term_load(op, position_of(op, entry + first + k), &term);
        // This keeps the compiler from a vector's gather, which is up to twice as slow as single loads.
        ((volatile term_t*)x)[first + k] = term;
      }
    }
    ROLLED for (ulong first = 0; first < count; first += PACKET) add_packet(&totals, x + first, WHOLE_PACKET, 0);
  }
  Total total = total_in(&totals, 0);
  UNROLLED for (uint k = 1; k < PACKET; ++k) total = merged(total, total_in(&totals, k));
  return total;
}

// A few terms do not repay merging the lanes. An absent term is taken for the 0 that it reads as.
INLINE Total add_entries(const Operands* op, uint first, uint end) {
  const uint rest = first + 3 * PACKET <= end ? end - (end - first) % PACKET : first;
  Total total = rest != first ? add_packets(op, first, rest) : total_of(0, 0);
  ROLLED for (ulong entry = rest; entry < end; ++entry) {
    term_t x;
    term_load(op, position_of(op, entry), &x);
    total = merged(total, total_of(x, 0));
  }
  return total;
}
