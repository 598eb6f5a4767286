#pragma once
// Where the terms and the results of a fold along axes lie. src/ops/fold/axes.hpp has the same layout.
#include "fold/doubts.cl"
#include "fold/initial.cl"
#include "fold/places.cl"

// Each list has the innermost axis first. There is a result, or a scan, for each index of the kept axes.
typedef struct {
  ulong first;
  ulong out_first;
  ulong results;
  // Terms for each result.
  ulong length;
  Axis kept[KEPT_RANK];
  Axis folded[FOLDED_RANK];
} Axes;

INLINE Place place_of_result(const Axes* axes, ulong result) {
  return locate((Place){axes->first, axes->out_first}, axes->kept, KEPT_RANK, result);
}

INLINE Place place_of_term(const Axes* axes, Place result, ulong i) {
  return locate(result, axes->folded, FOLDED_RANK, i);
}

// Whether this launch has work on that result. `doubts_end` is from read_doubts().
INLINE bool is_wanted(global Doubts* doubts, uint doubts_end, ulong result) {
  return !REDOES || (doubts_end != 0 && (IN_PLACE || is_in_doubt(doubts, result)));
}

#if !IS_SCAN
INLINE void deliver(const Operands* op, global Doubts* doubts, const total_t* total, ulong result, ulong slot) {
#if HAS_INITIAL
  total_t whole;
  start_total(op, &whole);
  total_merge(&whole, total);
  total = &whole;
#endif
  if (UNLIKELY(!total_deliver(op, total, slot))) note_doubt(doubts, result);
  if (REDOES) clear_doubt(doubts, result);
}
#endif
