// A packet's totals, for an accumulator that is always exact and starts from zeros.
typedef struct {
  Total columns[PACKET];
} Totals;

INLINE void clear_totals(Totals* totals) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) totals->columns[k] = (Total){0};
}

INLINE void add_packet(Totals* totals, const term_t* x, uint present, uint position) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    if (has_bit(present, k)) totals->columns[k] = merged(totals->columns[k], total_of(x[k], position));
  }
}

INLINE Total total_in(const Totals* totals, uint k) { return totals->columns[k]; }
INLINE bool is_exact(Total total, uint count) { return true; }
