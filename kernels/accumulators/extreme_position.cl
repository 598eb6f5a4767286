// The best element of the input `${name}`, and its first position.
#include "accumulators/items.cl"
#include "types/rank.cl"

#define NO_POSITION ULONG_MAX

typedef struct {
  ulong rank;
  ulong position;
} total_t;

INLINE void total_clear(total_t* best) { *best = (total_t){0, NO_POSITION}; }

INLINE void total_merge(total_t* best, const total_t* other) {
  const Rank own = best->rank, rank = other->rank;
  const bool stays = (own > rank) | ((own == rank) & (best->position < other->position));
  *best = (total_t){stays ? own : rank, stays ? best->position : other->position};
}

INLINE void total_add(total_t* best, ${name}_t x, bool present, ulong position) {
  const total_t own = {present ? rank_of(x) : 0, present ? position : NO_POSITION};
  total_merge(best, &own);
}

typedef struct {
  Rank rank;
  uint item;
} BestItem;

// Comparing floats takes a third of the instructions that ranks do. Returns false if it cannot tell.
INLINE bool find_best_as_floats(const ${name}_t* x, uint present, BestItem* best) {
#if ${NAME}_IS_FLOAT && ${NAME}_SIZE <= 4 && ZEROS_TIE && KEEPS_SUBNORMALS && GROUP > 1
  float value = ${name}_decode(x[0]);
  float sizes = fabs(value);
  uint item = 0;
  UNROLLED for (uint k = 1; k < TERMS; ++k) {
    const float other = ${name}_decode(x[k]);
    const bool is_better = has_bit(present, k) & (SEEK_LOWEST ? other < value : other > value);
    value = is_better ? other : value;
    item = is_better ? k : item;
    sizes += fabs(other);
  }
  *best = (BestItem){rank_of(${name}_encode(value)), item};
  return has_bit(present, 0) && !isnan(sizes);
#else
  return false;
#endif
}

#define TOTAL_ADDS_ITEMS

// The items lie beyond all that were added before, so they must be strictly better.
INLINE void total_add_items(total_t* best, const ${name}_t* x, uint present, ulong position, uint step) {
  BestItem found;
  if (!find_best_as_floats(x, present, &found)) {
    found = (BestItem){0, lowest_bit(present)};
    UNROLLED for (uint k = 0; k < TERMS; ++k) {
      const Rank rank = rank_of(x[k]);
      const bool is_better = has_bit(present, k) & (rank > found.rank);
      found = (BestItem){is_better ? rank : found.rank, is_better ? k : found.item};
    }
  }
  if ((present != 0) & ((found.rank > (Rank)best->rank) | (best->position == NO_POSITION))) {
    *best = (total_t){found.rank, position + term_offset(found.item, step)};
  }
}

#if WRITES_RECORD
#define TOTAL_DELIVERS

// The record is the position, the id and the element's bits.
INLINE bool total_deliver(const Operands* op, const total_t* best, ulong slot) {
  ${name}_t x = 0;
  const bool found = best->position != NO_POSITION;
  if (found) ${name}_load(op, best->position, &x);
  record_store(op, 0, best->position);
  record_store(op, 1, found ? ${name}_id(op, best->position) : 0);
  record_store(op, 2, x);
  return true;
}
#else
INLINE bool total_result(const total_t* best, result_t* y) {
  *y = best->position;
  return true;
}
#endif

#if GROUP == 1
#define TOTAL_ADDS_RUNS
#include "accumulators/best_rank_on_cpu.cl"

INLINE bool total_is_final(const total_t* best) { return is_best_of_all(best->rank); }

// Finding the block with the best rank vectorises, and so does finding the position in that block alone.
INLINE void total_add_run(const Operands* op, total_t* best, ulong i, ulong end, ulong position) {
  const uint block = RANKED_BLOCK;
  ulong best_start = i;
  Rank best_rank = 0;
  for (ulong start = i; start < end && !is_best_of_all(best_rank); start += block) {
    const Rank block_rank = best_rank_among(op, start, min(start + block, end));
    best_start = block_rank > best_rank ? start : best_start;
    best_rank = max(best_rank, block_rank);
  }
  // A rank of 0 may be that of absent elements, and then the search goes on.
  uint first = UINT_MAX;
  for (; best_start < end && first == UINT_MAX; best_start += block) {
    for (uint k = 0, count = min(end - best_start, (ulong)block); k < count; ++k) {
      ${name}_t x;
      const uint own = ${name}_load(op, best_start + k, &x) && rank_of(x) == best_rank ? k : UINT_MAX;
      first = own < first ? own : first;
    }
  }
  const total_t found = {best_rank, position + (best_start - block - i) + first};
  if (first != UINT_MAX) total_merge(best, &found);
}
#endif
