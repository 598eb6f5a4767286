#pragma once
// A work-item's share of a task: a packet of columns in every TEAMth of its rows. The input `order` gives the
// position of each entry's row. Only sums have rows of one column, SCALARS, which a CPU takes in
// packets ALONG_ENTRIES.

#define OWN_COLUMNS (ALONG_ENTRIES ? 1 : PACKET)

typedef struct {
  uint entry;
  uint end;
  ulong columns;
  // Its column k is `column + k * step`, if it is one of the `wanted`.
  ulong column;
  ulong step;
  uint wanted;
  // Those of the next batch, which are asked for while the last one is still on its way.
  uint positions[ROWS];
} Share;

typedef struct {
  term_t x[ITEMS];
  uint present[ROWS];
  uint positions[ROWS];
} Batch;

INLINE ulong column_of(const Share* share, uint k) {
  return share->column + (WHOLE_PACKETS ? k : k * share->step);
}
INLINE bool is_wanted(const Share* share, uint k) { return WHOLE_PACKETS || has_bit(share->wanted, k); }

INLINE ulong position_of(const Operands* op, ulong entry) {
  order_t position;
  order_load(op, entry, &position);
  return position;
}

INLINE void start_at(const Operands* op, Share* share, uint entry, uint step) {
  share->entry = entry;
  UNROLLED for (uint r = 0; r < ROWS && !SCALARS; ++r) {
    share->positions[r] = entry + r * step < share->end ? position_of(op, entry + r * step) : 0;
  }
}

INLINE uint load_columns(const Operands* op, const Share* share, uint position, term_t* x) {
  const ulong row = position * share->columns;
#if GROUP == 1
  const ulong later = share->column + 2 * PREFETCH_BYTES / sizeof(term_t);
  if (later < share->columns) term_prefetch(op, row + later);
#endif
  if (WHOLE_PACKETS) return term_load_packet(op, row + share->column, x);
  uint present = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    if (is_wanted(share, k)) present |= (uint)term_load(op, row + column_of(share, k), x + k) << k;
  }
  return present;
}

// Loads the next rows, `step` entries apart, with zeros beyond the last. False if there are none.
INLINE bool next_batch(const Operands* op, Share* share, uint step, Batch* batch) {
  const uint entry = share->entry;
  if (entry >= share->end) return false;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) batch->x[k] = 0;
#if SCALARS
  // A term may take a chain of loads, and those overlap only if no test lies between them.
  const uint stride = ALONG_ENTRIES ? 1 : step;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    term_load(op, position_of(op, min(entry + k * stride, share->end - 1)), batch->x + k);
  }
  UNROLLED for (uint k = 0; k < ITEMS; ++k) batch->x[k] = entry + k * stride < share->end ? batch->x[k] : 0;
  // A sum may take an absent term for the 0 that it reads as.
  UNROLLED for (uint r = 0; r < ROWS; ++r) {
    batch->present[r] = WHOLE_PACKET;
    batch->positions[r] = 0;
  }
  share->entry += ITEMS * stride;
#else
  UNROLLED for (uint r = 0; r < ROWS; ++r) {
    batch->positions[r] = share->positions[r];
    batch->present[r] = 0;
    if (entry + r * step < share->end) {
      batch->present[r] = load_columns(op, share, share->positions[r], batch->x + r * PACKET);
    }
  }
  start_at(op, share, entry + ROWS * step, step);
#endif
  return true;
}
