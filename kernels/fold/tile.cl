#pragma once
// What a GPU's group does to one tile of a fold.
#include "fold/prefix.cl"

#define STAGES (!IS_SCAN && !CUTS_NONE)

typedef struct {
  union {
    TileScanSpace scan;
    // A reduction's results wait here to be written in coalesced runs: by keys in order, each with its
    // tail's place in the tile, and by offsets at that place.
    struct {
      result_t results[STAGES ? TILE : 1];
      ushort offsets[COUNTS_TAILS ? TILE : 1];
    } staged;
  } shared;
  // The tile's first result waits for what precedes the tile.
  Total lead;
  uint lead_place;
  uint marks[CUTS_OFFSETS ? GROUP : 1];
} FoldSpace;

// This work-item's part of a tile.
typedef struct {
  term_t x[ITEMS];
  uint present;
  uint tails;
  // What precedes each packet within the tile.
  Prefix packets[ROWS];
#if CUTS_OFFSETS
  Span span;
#endif
} Items;

INLINE Total total_of_item(const Job* job, const Items* items, uint k) {
  return total_of(items->x[k], has_bit(items->present, k), job->base);
}

INLINE Total with_item(Total total, const Job* job, const Items* items, uint k) {
  return with_term(total, items->x[k], has_bit(items->present, k), job->base);
}

INLINE Prefix first_prefix(const Operands* op) {
#if CUTS_NONE
  return prefix_of(initial_total(op), 0);
#else
  return no_prefix();
#endif
}

// Loads and scans a tile, and returns its total.
INLINE Prefix begin_tile(const Operands* op, const Job* job, ulong start, const global ulong* firsts,
                         Items* items, local FoldSpace* space) {
#if CUTS_OFFSETS
  items->span = span_of(firsts, start);
#endif
  items->present = term_load_tile(op, start, job->n, items->x);
#if CUTS_OFFSETS
  items->tails = mark_tails(op, items->span, start, space->marks);
#elif CUTS_KEYS
  uint has_key;
  items->tails = mark_tails(op, job, start, &has_key);
  if (KEYS_MAY_BE_ABSENT) {
    items->present &= has_key;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) items->x[k] = has_bit(has_key, k) ? items->x[k] : (term_t)0;
  }
#else
  items->tails = 0;
#endif

  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    Total total = no_total();
    UNROLLED for (uint k = row * PACKET; k < (row + 1) * PACKET; ++k) {
      total = k == row * PACKET ? total_of_item(job, items, k) : with_item(total, job, items, k);
      if (has_bit(items->tails, k)) total = no_total();
    }
    const uint tails = items->tails >> row * PACKET & WHOLE_PACKET;
    items->packets[row] = prefix_of(total, COUNTS_TAILS ? popcount(tails) : tails);
  }
  return tile_scan(items->packets, &space->shared.scan);
}

#if IS_SCAN
// `carry` precedes the tile, and `own` is its total.
INLINE void end_tile(const Operands* op, const Job* job, ulong start, const Items* items, Prefix carry,
                     Prefix own, local FoldSpace* space) {
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    result_t y[PACKET];
    Total running = total_in(extend(carry, items->packets[row]));
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const Total next = with_item(running, job, items, row * PACKET + k);
      y[k] = result_of(job->exclusive ? running : next, job->base);
      running = has_bit(items->tails, row * PACKET + k) ? no_total() : next;
    }
    result_store_row(op, start, job->n, row, y);
  }
}
#elif STAGES
// Put a barrier after it.
INLINE void stage_results(const Job* job, const Items* items, local FoldSpace* space) {
  if (ROWS > 1) local_barrier();
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    if ((items->tails >> row * PACKET & WHOLE_PACKET) == 0) continue;
    Total running = total_in(items->packets[row]);
    uint rank = tails_in(items->packets[row]);
    UNROLLED for (uint k = row * PACKET; k < (row + 1) * PACKET; ++k) {
      running = with_item(running, job, items, k);
      if (!has_bit(items->tails, k)) continue;
      const uint place = COUNTS_TAILS ? rank : item_offset(k);
      if (rank++ == 0) {
        space->lead = running;
        space->lead_place = place;
      }
      space->shared.staged.results[place] = result_of(running, job->base);
      if (COUNTS_TAILS) space->shared.staged.offsets[place] = item_offset(k);
      running = no_total();
    }
  }
}

INLINE result_t staged_result(const Job* job, uint place, Prefix carry, const local FoldSpace* space) {
  if (place != space->lead_place) return space->shared.staged.results[place];
  return result_of(combine(total_in(carry), space->lead), job->base);
}

// Writes the staged results. Put a barrier before using `space` again.
INLINE void end_tile(const Operands* op, const Job* job, ulong start, const Items* items, Prefix carry,
                     Prefix own, local FoldSpace* space) {
#if CUTS_OFFSETS
  for (uint task = local_id(); task < items->span.tasks; task += BATCH * GROUP) {
    ulong segments[BATCH];
    uint tails[BATCH];
    find_tails(op, items->span, start, task, segments, tails);
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      if (tails[b] != NO_TAIL) result_store(op, segments[b], staged_result(job, tails[b], carry, space));
    }
  }
#else
#pragma unroll 4
  for (uint rank = local_id(); rank < tails_in(own); rank += GROUP) {
    cut_t key;
    cut_load(op, start + space->shared.staged.offsets[rank], &key);
    const ulong slot = (ulong)tails_in(carry) + rank;
    close_segment(op, job, slot, canonical_key(key), staged_result(job, rank, carry, space));
  }
#endif
}
#endif
