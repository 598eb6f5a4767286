#pragma once
// Expansion, in three launches. The input `count` says how many records each element of `term` yields.
// As in merge-path load balancing, an element and a record each count as one step, and every group takes
// as many steps.

// Sums stop at the greatest number, so that absurd counts cannot wrap into the capacity.
typedef ulong Prefix;
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b < a ? ULONG_MAX : a + b; }
#include "collectives/group_scan.cl"

INLINE void load_counts(const Operands* op, ulong start, ulong n, ulong* counts) {
  count_t given[ITEMS];
  const uint present = count_load_tile(op, start, n, given);
  UNROLLED for (uint k = 0; k < ITEMS; ++k) counts[k] = has_bit(present, k) && given[k] > 0 ? given[k] : 0;
}

// The host lists the columns in COLUMNS(DO), as DO(output, input). Each expression's first argument is `k`.
#define WRITE_COLUMN(output, input) \
  numbered.input##_argument0 = k;   \
  output##_store(op, slot, input##_apply(&numbered, x, i));

INLINE void write_record(const Operands* op, ulong slot, term_t x, ulong i, ulong k) {
  Operands numbered = *op;
  COLUMNS(WRITE_COLUMN)
}

KERNEL count_records(OPERAND_PARAMETERS, ulong n, ulong chunk, global ulong* first_slots) {
  const Operands op = OPERANDS;
  local GroupScanSpace space;
  ulong share = 0;
  for (ulong start = group_id() * chunk; start < chunk_end(group_id(), chunk, n); start += TILE) {
    ulong counts[ITEMS];
    load_counts(&op, start, n, counts);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) share = extend(share, counts[k]);
  }
  ulong total;
  group_exclusive_scan(share, &total, &space);
  if (local_id() == 0) first_slots[group_id()] = total;
}

// One group turns each chunk's count into its first slot, and puts the total behind them.
KERNEL place_chunks(OPERAND_PARAMETERS, uint chunks, global ulong* first_slots) {
  const Operands op = OPERANDS;
  local GroupScanSpace space;
  const uint each = (chunks + GROUP - 1) / GROUP;
  const uint first = local_id() * each;
  const uint end = min(first + each, chunks);
  ulong share = 0;
  for (uint c = first; c < end; ++c) share = extend(share, first_slots[c]);
  ulong total;
  ulong before = group_exclusive_scan(share, &total, &space);
  for (uint c = first; c < end; ++c) {
    const ulong count = first_slots[c];
    first_slots[c] = before;
    before = extend(before, count);
  }
  if (local_id() == 0) {
    first_slots[chunks] = total;
    *needed_at(&op, 0) = total;
  }
}

// A group's share of the work. The record for `slot`, from the tile at `start`, is step start + slot.
typedef struct {
  ulong first_step;
  ulong end_step;
  ulong end_slot;
  // The share's records come from this position on, and that position's from this slot on.
  ulong start;
  ulong slot;
} Share;

INLINE Share find_share(ulong n, ulong chunk, uint chunks, const global ulong* first_slots, ulong capacity) {
  const ulong end_slot = min(first_slots[chunks], capacity);
  const ulong steps = (n + end_slot) / group_count() + 1;
  const ulong first_step = group_id() * steps;
  uint c = 0;
  for (uint stride = 1u << (31 - clz(chunks)); stride > 0; stride /= 2) {
    const uint later = c + stride;
    if (later < chunks && later * chunk + min(first_slots[later], end_slot) <= first_step) c = later;
  }
  return (Share){first_step, first_step + steps, end_slot, c * chunk, first_slots[c]};
}

INLINE bool has_more(const Share* share, ulong n) {
  return share->start < n && share->slot < share->end_slot && share->start + share->slot < share->end_step;
}

// The slots that the share takes from its current tile lie between these.
INLINE ulong lowest_slot(const Share* share) { return sub_sat(share->first_step, share->start); }
INLINE ulong slot_limit(const Share* share) { return min(share->end_slot, share->end_step - share->start); }
