// Each group adds one task into local bins. If it has the bucket to itself, it rounds them into the output.
// A bucket that groups share goes by way of the store, and a later launch.
#include "blocks/take_bin.cl"
#include "gpu/add_to_local_bins.cl"
#include "gpu/bucket_runs.cl"
#if RESULT_IS_FLOAT
#include "blocks/fixed_point.cl"
#endif

// Adds the `end` packets of the runs in `space`.
INLINE void add_packets(const Operands* op, const LocalBins* bins, const local RunSpace* space,
                        uint first_tile, uint end, uint first_index, Store* store) {
  RunPacket packets[ROWS];
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    packets[row] = find_packet(space, first_tile, row * GROUP + local_id(), end);
  }
  for (uint number = local_id(); number < end; number += ROWS * GROUP) {
    uint own[ITEMS];
    term_t x[ITEMS];
    uint wanted = 0;
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      load_run_packet(op, packets[row], first_index, own + row * PACKET, x + row * PACKET);
      wanted |= packets[row].wanted << row * PACKET;
    }
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      packets[row] = find_packet(space, first_tile, number + (ROWS + row) * GROUP, end);
      prefetch_packet(op, packets[row]);
    }
    UNROLLED for (uint k = 0; k < ITEMS; ++k) own[k] = has_bit(wanted, k) ? own[k] : spare_slot(k);
    add_items(bins, own, x, store);
  }
}

#if RESULT_IS_FLOAT
// For a slot that holds all of its bin's terms.
INLINE result_t slot_value(const Operands* op, const LocalBins* bins, uint slot, Bin bin, result_t existing,
                           global Fault* overflow) {
  const uint base = bins->windows.base;
  if (!MEAN && existing == 0 && can_round(base, base + 32 * WORDS)) {
    const ulong low = upsample((uint)word_of(bins->space, slot, 1), (uint)word_of(bins->space, slot, 0));
    const long high = WORDS == 3 ? word_of(bins->space, slot, WORDS - 1) : (long)low >> 63;
    return round_fixed((Fixed){low, high}, base);
  }
  long digits[WORDS + 1];
  read_slot(bins->space, slot, base, digits);
  const Digits added = digits_of_result(existing);
  LimbRange range = {base / 32, base / 32 + WORDS + 1};
  include_digits(&range, added);
  Rounder rounder = start_rounding();
  for (uint limb = range.first; limb < range.end; ++limb) {
    long value = digit_in(added, limb);
    UNROLLED for (uint d = 0; d <= WORDS; ++d) value += limb == base / 32 + d ? digits[d] : 0;
    feed(&rounder, limb, value);
  }
  return bin_value(op, bin, rounder, range.end, result_nonfinite(existing));
}
#else
INLINE result_t slot_value(const Operands* op, const LocalBins* bins, uint slot, Bin bin, result_t existing,
                           global Fault* overflow) {
  const long sum = integer_in(bins->space, slot);
  return narrowed(add_totals(INTEGER_TOTAL(sum), INTEGER_TOTAL(existing)), overflow);
}
#endif

// `statuses` has two turns of a Status for each bucket.
KERNEL add_buckets(OPERAND_PARAMETERS, ulong n, uint base, uint buckets, ulong first_bin, ulong plane_size,
                   uint add, const global ushort* table, const global Tasks* tasks, global long* words,
                   global Status* statuses, uint turn, global Fault* overflow, const global Fault* fault) {
  const Operands op = OPERANDS;
  local BinSpace space;
  local RunSpace runs;
  const global Task* list = tasks->list;
  // The extra tasks are long, so they go first.
  const uint most_extra = group_count() - buckets;
  const bool is_extra = group_id() < most_extra;
  const bool exists = !is_extra || group_id() < tasks->extra_count;
  Task task = list[!exists ? 0 : (is_extra ? buckets + group_id() : group_id() - most_extra)];
  const uint first_own = task.bucket * BUCKET_BINS;
  const uint first_stored = first_own - (uint)first_bin;
  const bool idle = !exists || first_stored >= plane_size;
  RETURN_IF_IDLE(idle);

  if (idle) task.end_tile = 0;
  const uint tiles = (n + SORTED_TILE - 1) / SORTED_TILE;
  ushort2 entries = own_run(table, tiles, task, task.first_tile);
  term_t sample[ITEMS];
  if (EXACT) term_load_tile(&op, (ulong)task.first_tile * SORTED_TILE * ROW, n * ROW, sample);
  const uint own_count = idle ? 0 : min((uint)plane_size - first_stored, (uint)BUCKET_BINS);
  const LocalBins bins = open_bins(&space, first_stored, own_count, sample);
  Store store = open_store(words, plane_size);

  uint first_tile = task.first_tile;
  do {
    const uint packets = number_packets(entries, &runs);
    entries = own_run(table, tiles, task, first_tile + GROUP);
    add_packets(&op, &bins, &runs, first_tile, packets, base + first_own, &store);
    first_tile += GROUP;
  } while (first_tile < task.end_tile);
  local_barrier();
  for (uint slot = local_id(); slot < bins.count; slot += GROUP) {
    if (task.is_shared || may_have_strays(&space, slot)) empty_slot(&bins, slot, &store, first_stored + slot);
  }
  share_store(&store, &space.status);
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);

  if (task.is_shared) {
    report_store(&store, &space.status, statuses + turn * MAX_BUCKETS + task.bucket);
    return;
  }
  const bool leave_output = add && is_fault(fault);
  for (uint slot = local_id(); slot < bins.count; slot += GROUP) {
    global result_t* out = result_at(&op, first_own + slot);
    const result_t existing = add ? *out : 0;
    const result_t total =
        UNLIKELY(may_have_strays(&space, slot))
            ? take_bin(&op, &store, first_bin, first_stored + slot, space.status, existing, overflow)
            : slot_value(&op, &bins, slot, first_own + slot, existing, overflow);
    if (!leave_output) *out = total;
  }
}

// The groups take turns with pieces of the shared buckets.
KERNEL finish_buckets(OPERAND_PARAMETERS, ulong first_bin, ulong plane_size, uint add,
                      const global Tasks* tasks, global long* words, global Status* statuses, uint turn,
                      global Fault* overflow, const global Fault* fault) {
  const Operands op = OPERANDS;
  for (uint bucket = get_global_id(0); bucket < MAX_BUCKETS; bucket += get_global_size(0)) {
    statuses[(turn ^ 1) * MAX_BUCKETS + bucket] = (Status){0, 0, 0, 0};
  }
  const Store store = open_store(words, plane_size);
  const bool leave_output = add && is_fault(fault);
  const uint pieces = (BUCKET_BINS + GROUP - 1) / GROUP;
  for (uint piece = group_id(); piece < tasks->shared_count * pieces; piece += group_count()) {
    const uint bucket = tasks->shared_buckets[piece / pieces];
    const uint own = piece % pieces * GROUP + local_id();
    const uint bin = bucket * BUCKET_BINS + own - (uint)first_bin;
    if (own >= BUCKET_BINS || bin >= plane_size) continue;
    global result_t* out = result_at(&op, first_bin + bin);
    const Status status = statuses[turn * MAX_BUCKETS + bucket];
    const result_t total = take_bin(&op, &store, first_bin, bin, status, add ? *out : 0, overflow);
    if (!leave_output) *out = total;
  }
}
