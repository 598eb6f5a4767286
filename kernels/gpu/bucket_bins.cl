// Each group adds one task of a partitioned input into local bins. If it has the bucket to itself and
// every term found a slot, it rounds them straight into the output. Otherwise they go by way of the store.
#include "blocks/take_bin.cl"
#include "gpu/buckets.cl"
#include "gpu/add_to_local_bins.cl"

// What was partitioned may have been whole rows, of ROW elements each.
#define BUCKET_BINS (BUCKET * ROW)

INLINE void load_task_tile(const Operands* op, bool in_order, ulong start, ulong end, uint base,
                           uint first_own, uint* own, term_t* x) {
  if (in_order) {
    index_t index[ITEMS];
    const uint present = index_load_tile(op, start, end, index);
    term_load_tile(op, start, end, x);
    index_prefetch_tile(op, start + TILE, end);
    term_prefetch_tile(op, start + TILE, end);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const uint number = (uint)index[k] - base - first_own;
      own[k] = has_bit(present, k) && number < BUCKET_BINS ? number : NO_SLOT;
    }
  } else {
#if INTERLEAVED
    moved_term_t records[ITEMS];
    const uint present = moved_term_load_tile(op, start, end, records);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      own[k] = has_bit(present, k) ? AS_RECORD(records[k]).x : NO_SLOT;
      x[k] = AS_RECORD(records[k]).y;
    }
#else
    moved_index_t index[ITEMS];
    const uint present = moved_index_load_tile(op, start, end, index);
    moved_term_load_tile(op, start, end, x);
    moved_index_prefetch_tile(op, start + TILE, end);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) own[k] = has_bit(present, k) ? index[k] : NO_SLOT;
#endif
    moved_term_prefetch_tile(op, start + TILE, end);
  }
}

INLINE result_t slot_value(const Operands* op, const LocalBins* bins, uint slot, Bin bin, result_t existing) {
#if EXACT
  long digits[WORDS + 1];
  read_slot(bins->space, slot, bins->windows.base, digits);
  const uint first = bins->windows.base / 32;
  const Digits added = digits_of_result(existing);
  Rounder rounder = start_rounding();
  LimbRange range = {first, first + WORDS + 1};
  if (existing == 0) {
    UNROLLED for (uint d = 0; d <= WORDS; ++d) feed(&rounder, first + d, digits[d]);
  } else {
    include_digits(&range, added);
    for (uint limb = range.first; limb < range.end; ++limb) {
      long value = digit_in(added, limb);
      UNROLLED for (uint d = 0; d <= WORDS; ++d) value += limb == first + d ? digits[d] : 0;
      feed(&rounder, limb, value);
    }
  }
  return bin_value(op, bin, rounder, range.end, result_nonfinite(existing));
#else
  return (result_t)(read_slot(bins->space, slot) + existing);
#endif
}

// `statuses` has two turns of a Status for each bucket. An end_limb of 0 there means that it is done.
KERNEL add_buckets(OPERAND_PARAMETERS, uint base, ulong first_bin, ulong plane_size, uint add,
                   const global Layout* layout, global long* words, global Status* statuses, uint turn,
                   const global Fault* fault) {
  const Operands op = OPERANDS;
  local BinSpace space;
  const global Task* tasks = layout->tasks;
  const Task task = tasks[min(group_id(), layout->task_count - 1)];
  const uint first_own = task.bucket * BUCKET_BINS;
  const uint first_stored = first_own - (uint)first_bin;
  const bool idle = group_id() >= layout->task_count || first_stored >= plane_size;
  RETURN_IF_IDLE(idle);

  Store store = open_store(words, plane_size);
  const bool in_order = layout->in_order;
  const ulong end = (ulong)(idle ? task.begin : task.end) * ROW;
  const uint own_count = idle ? 0 : min((uint)plane_size - first_stored, (uint)BUCKET_BINS);
  uint own[ITEMS];
  term_t x[ITEMS];
  if (EXACT) load_task_tile(&op, in_order, (ulong)task.begin * ROW, end, base, first_own, own, x);
  const LocalBins bins = open_bins(&space, first_stored, own_count, x);
  for (ulong start = (ulong)task.begin * ROW; start < end; start += TILE) {
    load_task_tile(&op, in_order, start, end, base, first_own, own, x);
    add_items(&bins, own, x, &store);
  }
#if EXACT
  if (store.touched.end != 0 || store.nonfinite != 0) atomic_or(&space.has_strays, 1);
#endif
  local_barrier();

  global Status* status = statuses + turn * MAX_BUCKETS + task.bucket;
  if (task.is_shared || space.has_strays) {
    empty_bins(&bins, &store);
    if (local_id() == 0 && !idle) atomic_max(&status->end_limb, 1);
  } else if (!(add && is_fault(fault))) {
    for (uint slot = local_id(); slot < bins.count; slot += GROUP) {
      global result_t* out = result_at(&op, first_own + slot);
      *out = slot_value(&op, &bins, slot, first_own + slot, add ? *out : 0);
    }
  }
  close_store(&store, &space.status, status);
}

// Each group takes one of `parts` shares of a bucket.
KERNEL finish_buckets(OPERAND_PARAMETERS, ulong first_bin, ulong plane_size, uint parts, uint add,
                      global long* words, global Status* statuses, uint turn, const global Fault* fault) {
  const Operands op = OPERANDS;
  for (uint bucket = get_global_id(0); bucket < MAX_BUCKETS; bucket += get_global_size(0)) {
    statuses[(turn ^ 1) * MAX_BUCKETS + bucket] = (Status){0, 0, 0, 0};
  }
  const uint first = group_id() / parts * BUCKET_BINS;
  const Status status = statuses[turn * MAX_BUCKETS + ((uint)first_bin + first) / BUCKET_BINS];
  if (status.end_limb == 0) return;

  const Store store = open_store(words, plane_size);
  const bool leave_output = add && is_fault(fault);
  const uint end = min(first + BUCKET_BINS, (uint)plane_size);
  for (uint bin = first + group_id() % parts * GROUP + local_id(); bin < end; bin += parts * GROUP) {
    global result_t* out = result_at(&op, first_bin + bin);
    const result_t total = take_bin(&op, &store, first_bin, bin, status, add ? *out : 0);
    if (!leave_output) *out = total;
  }
}
