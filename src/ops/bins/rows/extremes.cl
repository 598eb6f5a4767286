// The best element of each column. Each piece of a long bin leaves its own, for one work-item to compare.
#include "bins/extreme_result.cl"
#include "bins/rows/tasks.cl"
#include "bins/status.cl"
#define NEEDS_LIMBS 0
#define HAS_TOTALS 1

// Greater is better. The complement of a position is never 0, and neither is a float's rank.
typedef struct {
  Rank rank;
  Rank complement;
} Total;

typedef struct {
  Total columns[PACKET];
} Totals;

INLINE void clear_totals(Totals* totals) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) totals->columns[k] = (Total){0, 0};
}

INLINE Total merged(Total a, Total b) {
  if (POSITION_WORDS == 0) return (Total){max(a.rank, b.rank), 0};
  const bool takes_b = b.rank > a.rank || (b.rank == a.rank && b.complement > a.complement);
  return (Total){takes_b ? b.rank : a.rank, takes_b ? b.complement : a.complement};
}

INLINE void add_packet(Totals* totals, const term_t* x, uint present, uint position) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    const Total term = {has_bit(present, k) ? rank_of(x[k]) : 0, has_bit(present, k) ? ~position : 0};
    totals->columns[k] = merged(totals->columns[k], term);
  }
}

INLINE Total total_in(const Totals* totals, uint k) { return totals->columns[k]; }
INLINE bool is_exact(Total total, uint count) { return true; }

INLINE bool finish_total(Total total, uint count, result_t existing, Output output, ulong4 rule,
                         result_t* result) {
  const bool found = (total.rank | total.complement) != 0;
  *result = extreme_result(found, total.rank, ~(uint)total.complement, existing, output, rule);
  return true;
}

typedef struct {
  global Total* parts;
} Pieces;

INLINE Pieces open_pieces(global long* words, ulong stride) { return (Pieces){(global Total*)words}; }
INLINE void add_piece(Pieces* pieces, ulong cell, ulong part, Total total) { pieces->parts[part] = total; }
INLINE void close_pieces(const Pieces* pieces, global SharedStatus* shared) {}

INLINE result_t take_pieces(const Pieces* pieces, Status status, LongBin bin, ulong cell, ulong first_part,
                            uint parts, ulong columns, result_t existing, Output output, ulong4 rule) {
  Total total = {0, 0};
#pragma unroll 16
  for (uint k = 0; k < parts; ++k) total = merged(total, pieces->parts[first_part + k * columns]);
  result_t result;
  finish_total(total, bin.count, existing, output, rule, &result);
  return result;
}
