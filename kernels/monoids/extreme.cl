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

typedef struct {
  Rank rank;
  uint item;
} BestItem;

// Comparing floats takes a third of the instructions that ranks do. Returns false if it cannot tell.
INLINE bool find_best_as_floats(const ${name}_t* x, uint present, BestItem* best) {
#if ${NAME}_IS_FLOAT && ${NAME}_SIZE == 4 && ZEROS_TIE && KEEPS_SUBNORMALS
  float value = as_float(x[0]);
  float sizes = fabs(value);
  uint item = 0;
  UNROLLED for (uint k = 1; k < ITEMS; ++k) {
    const float other = as_float(x[k]);
    const bool is_better = SEEK_LOWEST ? other < value : other > value;
    value = is_better ? other : value;
    item = is_better ? k : item;
    sizes += fabs(other);
  }
  *best = (BestItem){rank_of(as_uint(value)), item};
  return present == ~0u >> (32 - ITEMS) && !isnan(sizes);
#else
  return false;
#endif
}

// Tiles come in rising order, so a later one must be strictly better.
INLINE Total absorb(Total total, const ${name}_t* x, uint present, ulong start) {
  BestItem best;
  if (UNLIKELY(!find_best_as_floats(x, present, &best))) {
    best = (BestItem){0, lowest_bit(present)};
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const Rank rank = rank_of(x[k]);
      if (has_bit(present, k) && rank > best.rank) best = (BestItem){rank, k};
    }
  }
  if (present != 0 && (best.rank > (Rank)total.rank || total.position == NO_POSITION)) {
    total = (Total){best.rank, start + item_offset(best.item)};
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
