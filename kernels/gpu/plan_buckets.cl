// Finds how long each bucket is, and where it goes.
#include "blocks/bin_numbers.cl"
#include "blocks/describe_fault.cl"
#include "gpu/buckets.cl"
#include "gpu/scan_counts.cl"

// All zeros before and after a call.
typedef struct {
  uint out_of_order;
  uint bad_block;
  uint counts[MAX_BUCKETS];
} Census;

#define COUNTERS (4 * MAX_BUCKETS)

INLINE bool is_in_order(const Operands* op, ulong start, ulong n, uint base, const Bin* bins) {
  bool in_order = true;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const ulong i = start + item_offset(k);
    Bin next = bins[(k + 1) % ITEMS];
    if (k % PACKET == PACKET - 1) {
      index_t index;
      next = i + 1 < n && index_load(op, i + 1, &index) ? (Bin)index - base : NO_BIN;
    }
    in_order &= i >= n || (bins[k] != NO_BIN && (uint)bins[k] / BUCKET <= (uint)next / BUCKET);
  }
  return in_order;
}

KERNEL count_buckets(OPERAND_PARAMETERS, ulong n, ulong chunk, ulong all_bins, uint base, uint buckets,
                     global Census* census) {
  const Operands op = OPERANDS;
  // Neighbouring work-items count in different copies, so that skewed input does not make them take turns.
  local uint counters[COUNTERS];
  const uint copies = 1u << (31 - clz(min(COUNTERS / buckets, 32u)));
  for (uint k = local_id(); k < buckets * copies; k += GROUP) counters[k] = 0;
  local_barrier();

  uint bad_block = 0;
  bool in_order = true;
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    Bin bins[ITEMS];
    load_bins(&op, start, end, all_bins, base, bins, &bad_block);
    if (in_order) in_order = is_in_order(&op, start, n, base, bins);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      if (bins[k] != NO_BIN)
        atomic_inc(&counters[(uint)bins[k] / BUCKET * copies + (local_id() & (copies - 1))]);
    }
  }
  if (bad_block != 0) atomic_max(&census->bad_block, bad_block);
  if (warp_any(!in_order) && lane_id() == 0) atomic_or(&counters[0], 1u << 31);
  local_barrier();

  for (uint bucket = local_id(); bucket < buckets; bucket += GROUP) {
    uint count = 0;
    for (uint copy = 0; copy < copies; ++copy)
      count += counters[bucket * copies + ((copy + bucket) & (copies - 1))];
    // The top bit of the first count says that the chunk is out of order.
    if (count >> 31 != 0) atomic_or(&census->out_of_order, 1);
    if (count << 1 != 0) atomic_add(&census->counts[bucket], count << 1 >> 1);
  }
}

// One group. Every bucket gets a task, even an empty one, since its bins must be written.
KERNEL plan_buckets(OPERAND_PARAMETERS, ulong n, ulong all_bins, uint base, uint buckets, uint task_length,
                    global Census* census, global Layout* layout, uint fault_kind,
                    const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  local GroupScanSpace spaces[2];
  const bool in_order = census->out_of_order == 0;

  uint elements_before = 0;
  uint tasks_before = 0;
  for (uint first = 0; first < buckets; first += GROUP) {
    const uint bucket = first + local_id();
    const uint count = bucket < buckets ? census->counts[bucket] : 0;
    const uint tasks = bucket < buckets ? max((count + task_length - 1) / task_length, 1u) : 0;
    const uint room = in_order ? count : (count + TASK_ALIGNMENT - 1) / TASK_ALIGNMENT * TASK_ALIGNMENT;
    uint all_room;
    uint all_tasks;
    const uint start = elements_before + group_exclusive_scan(room, &all_room, &spaces[0]);
    const uint first_task = tasks_before + group_exclusive_scan(tasks, &all_tasks, &spaces[1]);
    elements_before += all_room;
    tasks_before += all_tasks;

    // An input in order may start a task among an earlier bucket's elements, which the task skips.
    const uint begin = start / TASK_ALIGNMENT * TASK_ALIGNMENT;
    const uint end = start + count;
    const uint length = ((end - begin) / max(tasks, 1u) / TASK_ALIGNMENT + 1) * TASK_ALIGNMENT;
    global Task* own = layout->tasks;
    for (uint k = 0; k < tasks; ++k) {
      own[first_task + k] =
          (Task){bucket, min(begin + k * length, end), min(begin + (k + 1) * length, end), tasks > 1};
    }
    if (bucket < buckets) {
      layout->cursors[bucket] = start;
      census->counts[bucket] = 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  }

  if (local_id() == 0) {
    layout->task_count = tasks_before;
    layout->in_order = in_order;
    if (fault_kind != 0)
      describe_fault(&op, fault_kind, census->bad_block, n, all_bins, base, earlier, fault);
    census->out_of_order = census->bad_block = 0;
  }
}
