// The best element of each column. Each piece of a long bin leaves its own, for one work-item to compare.
#include "bins/extreme_result.cl"
#include "bins/rows/tasks.cl"
#include "bins/status.cl"
#define NEEDS_LIMBS 0
#define HAS_TOTALS 1

// Greater is better. The complement of a position is never 0, and neither is a float's rank.
#if POSITION_WORDS != 0
typedef struct {
  Rank rank;
  Rank complement;
} Total;

INLINE Total total_of(term_t x, uint position) { return (Total){rank_of(x), ~position}; }

INLINE Total merged(Total a, Total b) {
  const bool takes_b = b.rank > a.rank || (b.rank == a.rank && b.complement > a.complement);
  return (Total){takes_b ? b.rank : a.rank, takes_b ? b.complement : a.complement};
}

INLINE uint complement_in(Total total) { return total.complement; }
#else
typedef struct {
  Rank rank;
} Total;

INLINE Total total_of(term_t x, uint position) { return (Total){rank_of(x)}; }
INLINE Total merged(Total a, Total b) { return (Total){max(a.rank, b.rank)}; }
INLINE uint complement_in(Total total) { return 0; }
#endif

#include "bins/rows/columns.cl"

INLINE bool finish_total(Total total, uint count, result_t existing, Output output, ulong4 rule,
                         result_t* result) {
  const bool found = (total.rank | complement_in(total)) != 0;
  *result = extreme_result(found, total.rank, ~complement_in(total), existing, output, rule);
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
  Total total = {0};
#pragma unroll 16
  for (uint k = 0; k < parts; ++k) total = merged(total, pieces->parts[first_part + k * columns]);
  result_t result;
  finish_total(total, bin.count, existing, output, rule, &result);
  return result;
}
