// A group for each bucket cuts its runs into tasks of about even length.
#include "blocks/describe_fault.cl"
#include "gpu/buckets.cl"
#include "gpu/scan_counts.cl"

INLINE uint run_length(const global ushort* table, uint tile, uint tiles) {
  const ushort2 entries = run_entries(table, group_id(), tile, tiles);
  return entries.y - entries.x;
}

// `first` is a multiple of 8.
INLINE uint length_of_runs(const global ushort* table, uint first, uint end, uint tiles) {
  uint8 lengths = 0;
  uint tile = first;
  for (; tile + 8 <= end; tile += 8) {
    const ushort8 starts = *(const global ushort8*)(table + table_entry(group_id(), tile, tiles));
    lengths +=
        convert_uint8(*(const global ushort8*)(table + table_entry(group_id() + 1, tile, tiles)) - starts);
  }
  for (; tile < end; ++tile) lengths.s0 += run_length(table, tile, tiles);
  const uint4 four = lengths.lo + lengths.hi;
  return four.x + four.y + four.z + four.w;
}

INLINE global Task* task_of_part(global Tasks* tasks, uint first_extra, uint part) {
  global Task* list = tasks->list;
  return list + (part == 0 ? group_id() : group_count() + first_extra + part - 1);
}

KERNEL plan_tasks(OPERAND_PARAMETERS, ulong n, ulong all_bins, uint base, uint tiles, uint task_length,
                  const global ushort* table, global Tasks* tasks, global uint* bad_block, uint fault_kind,
                  const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  local GroupScanSpace space;
  local uint first_extra;
  const uint bucket = group_id();

  const uint each = (tiles + 8 * GROUP - 1) / (8 * GROUP) * 8;
  const uint first = local_id() * each;
  const uint own = length_of_runs(table, first, min(first + each, tiles), tiles);
  uint count;
  uint before = group_exclusive_scan(own, &count, &space);

  // Even an empty bucket gets a task, since its bins must be written.
  const uint parts = max((count + task_length - 1) / task_length, 1u);
  if (local_id() == 0) {
    first_extra = parts > 1 ? atomic_add(&tasks->extra_count, parts - 1) : 0;
    if (parts > 1) tasks->shared_buckets[atomic_inc(&tasks->shared_count)] = bucket;
    if (count == 0) *task_of_part(tasks, 0, 0) = (Task){bucket, 0, 0, false};
  }
  local_barrier();

  // A task starts with the tile that holds the first element of its part.
  const uint length = max(count / parts, 1u);
  const uint own_end = before + own;
  uint part = (before + length - 1) / length;
  for (uint tile = first; before < own_end && (part * length < own_end || own_end == count); ++tile) {
    before += run_length(table, tile, tiles);
    for (; part < parts && part * length < before; ++part) {
      global Task* task = task_of_part(tasks, first_extra, part);
      task->bucket = bucket;
      task->first_tile = tile;
      task->is_shared = parts > 1;
      if (part != 0) task_of_part(tasks, first_extra, part - 1)->end_tile = tile;
    }
    if (before == count) task_of_part(tasks, first_extra, parts - 1)->end_tile = tile + 1;
  }

  if (get_global_id(0) == 0) {
    if (fault_kind != 0) describe_fault(&op, fault_kind, *bad_block, n, all_bins, base, earlier, fault);
    *bad_block = 0;
  }
}
