// No cuts: the input is one segment, which has no tail and may have an initial value.
#include "fold/job.cl"

INLINE Outline outline_of(const Operands* op, const Job* job, ulong start, ulong end) {
  return (Outline){0, start};
}

// Goes on from `total` through a chunk and writes its results. Returns `slot` plus the chunk's tails.
INLINE ulong walk_chunk(const Operands* op, const Job* job, ulong i, ulong end, Total* total, ulong slot) {
  for (; i < end; ++i) take_element(op, job, total, i, IS_SCAN);
  return slot;
}

INLINE Total initial_total(const Operands* op) {
  initial_t x;
  const bool is_given = initial_load(op, 0, &x);
  return total_of(x, is_given, ANY_BASE);
}
