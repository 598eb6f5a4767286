#pragma once
// A group for each bucket cuts its runs into tasks of about even length, if they have more than `max_whole`
// terms.
#include "bins/gpu/buckets.cl"
#include "bins/status.cl"
#include "collectives/scan_counts.cl"

INLINE uint run_length(const global ushort* table, uint bucket, uint tile, uint tiles) {
  const ushort2 entries = run_entries(table, bucket, tile, tiles);
  return entries.y - entries.x;
}

// `first` is a multiple of 8.
INLINE uint length_of_runs(const global ushort* table, uint bucket, uint first, uint end, uint tiles) {
  uint8 lengths = 0;
  uint tile = first;
  for (; tile + 8 <= end; tile += 8) {
    const ushort8 starts = *(const global ushort8*)(table + table_entry(bucket, tile, tiles));
    lengths +=
        convert_uint8(*(const global ushort8*)(table + table_entry(bucket + 1, tile, tiles)) - starts);
  }
  for (; tile < end; ++tile) lengths.s0 += run_length(table, bucket, tile, tiles);
  const uint4 four = lengths.lo + lengths.hi;
  return four.x + four.y + four.z + four.w;
}

INLINE global Task* task_of_part(global Tasks* tasks, Readers buckets, uint first_extra, uint part) {
  global Task* list = tasks->list;
  return list + (part == 0 ? buckets.number : buckets.count + first_extra + part - 1);
}

typedef struct {
  GroupScanSpace scan;
  Status status;
  uint first_extra;
  uint shared;
} PlanSpace;

INLINE void plan_bucket(const Operands* op, Readers buckets, uint tiles, uint task_length, uint max_whole,
                        const global ushort* table, global Tasks* tasks, global SharedStatus* shared,
                        local PlanSpace* space, REPORT_PARAMETERS) {
  const uint bucket = buckets.number;
  const Status status = take_status(shared, buckets, &space->status);
  if (bucket == 0 && local_id() == 0) report_bad_index(op, status.bad_block, REPORT_ARGUMENTS);

  const uint each = (tiles + 8 * GROUP - 1) / (8 * GROUP) * 8;
  const uint first = local_id() * each;
  const uint own = length_of_runs(table, bucket, first, min(first + each, tiles), tiles);
  uint count;
  uint before = group_exclusive_scan(own, &count, &space->scan);

  // Even an empty bucket gets a task, since its bins must be written.
  const uint parts = count > max_whole ? (count - 1) / task_length + 1 : 1;
  // A group looks at so few tiles all at once, so it is not worth finding those that matter.
  const bool takes_all_tiles = parts == 1 && tiles <= GROUP;
  if (local_id() == 0) {
    space->first_extra = parts > 1 ? atomic_add(&tasks->extra_count, parts - 1) : 0;
    space->shared = parts > 1 ? atomic_inc(&tasks->shared_count) + 1 : 0;
    if (parts > 1) tasks->shared_buckets[space->shared - 1] = bucket;
    if (count == 0 || takes_all_tiles) *task_of_part(tasks, buckets, 0, 0) = (Task){bucket, 0, count == 0 ? 0 : tiles, 0};
  }
  local_barrier();

  // A task starts with the tile that holds the first element of its part.
  const uint length = max(count / parts, 1u);
  const uint own_end = takes_all_tiles ? 0 : before + own;
  uint part = (before + length - 1) / length;
  for (uint tile = first; before < own_end && (part * length < own_end || own_end == count); ++tile) {
    before += run_length(table, bucket, tile, tiles);
    for (; part < parts && part * length < before; ++part) {
      global Task* task = task_of_part(tasks, buckets, space->first_extra, part);
      task->bucket = bucket;
      task->first_tile = tile;
      task->shared = space->shared;
      if (part != 0) task_of_part(tasks, buckets, space->first_extra, part - 1)->end_tile = tile;
    }
    if (before == count) task_of_part(tasks, buckets, space->first_extra, parts - 1)->end_tile = tile + 1;
  }
}

#if !IN_ONE_LAUNCH
KERNEL plan_tasks(OPERAND_PARAMETERS, uint tiles, uint task_length, uint max_whole,
                  const global ushort* table, global Tasks* tasks, global SharedStatus* shared,
                  const global uint* is_done, REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  local PlanSpace space;
  RETURN_IF_DONE(&op)
  plan_bucket(&op, all_groups(), has_been_done(is_done) ? 0 : tiles, task_length, max_whole, table, tasks,
              shared, &space, REPORT_ARGUMENTS);
}
#endif
