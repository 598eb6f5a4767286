#pragma once
// For more bins than local memory holds: the input is first partitioned into buckets of BUCKET bins.
// src/ops/buckets.hpp says how the launches fit together.

// A stretch of the partitioned input for one group, all of it in one bucket.
typedef struct {
  uint bucket;
  uint begin;
  uint end;
  // Whether other groups add to the bucket too.
  uint is_shared;
} Task;

typedef struct {
  uint task_count;
  // The input is already in the order of its buckets, so nothing is moved and tasks refer to it.
  uint in_order;
  uint padding[2];
  // Where each bucket's next element goes.
  uint cursors[MAX_BUCKETS];
  Task tasks[1];
} Layout;

// Tasks begin at multiples of this, so that whole packets can be loaded.
#define TASK_ALIGNMENT 16

// With many buckets a tile has only short runs for each, and every run costs the memory a partly written
// sector. A bin and its term are then INTERLEAVED as one record, which halves the number of runs.
#if TERM_SIZE == 8
typedef ulong2 Record;
#define AS_RECORD as_ulong2
#else
typedef uint2 Record;
#define AS_RECORD as_uint2
#endif
