#pragma once
// What the ways to find one quantile of each segment share. Segments are rows, or lie between the offsets
// in the input `cut`.
#include "faults/fault.cl"
#include "order/interpolate.cl"
#include "order/rows.cl"

// src/ops/order/selection.cpp has the same layout.
typedef struct {
  Rows rows;
  // The bits of the quantile's number, and of the result for no elements.
  ulong q;
  ulong empty;
  // The place of segment 0's result.
  ulong first_result;
} Query;

// The offsets have been checked. If there is a fault they may be anything, so every segment counts as empty.
INLINE Row segment_at(const Operands* op, Rows rows, ulong s, const global Fault* fault) {
#if BY_OFFSETS
  cut_t begin, end;
  cut_load(op, s, &begin);
  cut_load(op, s + 1, &end);
  return is_fault(fault) ? (Row){0, 1, 0} : (Row){begin, 1, end - begin};
#else
  return row_at(rows, s);
#endif
}

INLINE bool is_nan_key(Key key) { return TERM_IS_FLOAT && key == HIGHEST_ORDER; }

// `highest` is the segment's greatest key, or any other if that is no NaN's.
INLINE void deliver(const Operands* op, Query query, ulong s, ulong count, Key lower, Key upper,
                    Key highest) {
  const term_t a = term_of_order(is_nan_key(highest) ? highest : lower);
  const result_t y = interpolated(a, term_of_order(upper), virtual_index(count, query.q));
  *result_at(op, query.first_result + s) = count != 0 ? y : (result_t)query.empty;
}
