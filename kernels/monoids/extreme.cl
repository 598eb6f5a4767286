// The best element of input `${name}` and its first position.
#include "blocks/rank.cl"

#define NO_POSITION ULONG_MAX

typedef struct {
  ulong rank;
  ulong position;
} Total;

INLINE Total no_total(void) { return (Total){0, NO_POSITION}; }

INLINE Total combine(Total a, Total b) {
  const bool first = a.rank > b.rank || (a.rank == b.rank && a.position < b.position);
  return (Total){first ? a.rank : b.rank, first ? a.position : b.position};
}

// Tiles come in rising order, so a later one must be strictly better.
INLINE Total absorb(Total total, const ${name}_t* x, uint present, ulong start) {
  Rank best = 0;
  uint best_item = lowest_bit(present);
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const Rank rank = rank_of(x[k]);
    if (has_bit(present, k) && rank > best) {
      best = rank;
      best_item = k;
    }
  }
  if (present != 0 && (best > (Rank)total.rank || total.position == NO_POSITION)) {
    total = (Total){best, start + item_offset(best_item)};
  }
  return total;
}

// The record is the position, the id and the element's bits.
INLINE void deliver(const Operands* op, Total total) {
  ${name}_t x = 0;
  const bool found = total.position != NO_POSITION;
  if (found) ${name}_load(op, total.position, &x);
  *record_at(op, 0) = total.position;
  *record_at(op, 1) = found ? ${name}_id(op, total.position) : 0;
  *record_at(op, 2) = x;
}
