#pragma once
// How a CPU's work-item goes through one segment, or its part of one. The cuts' walk_chunk() calls these.

#if IS_SCAN
INLINE void scan_elements(const Operands* op, const Job* job, total_t* total, ulong i, ulong end) {
  ROLLED for (; i < end; ++i) {
    result_t y;
    if (!EXCLUSIVE) total_add_element(op, total, i, 0);
    if (UNLIKELY(!total_result(total, &y))) doubt_position(job, i);
    if (EXCLUSIVE) total_add_element(op, total, i, 0);
    if (job->writes) result_store(op, i, y);
  }
}
#endif

// Appends the elements from i up to `end`, and in a scan writes their prefixes.
INLINE void take_run(const Operands* op, const Job* job, total_t* total, ulong i, ulong end) {
#if !IS_SCAN
  total_add_run(op, total, i, end, 0);
#elif defined(TOTAL_SCANS_BLOCKS)
  // total_scan_block takes up to 512 elements, from a multiple of 8 to another. It may refuse them.
  while (i < end) {
    const bool is_block = i % 8 == 0 && end - i >= 32;
    const ulong stop = is_block ? i + min(end - i, 512ul) / 8 * 8 : (end - i < 40 ? end : (i | 7) + 1);
    if (!is_block || !total_scan_block(op, total, i, stop - i, job->writes, streams_results(op, job->extent.n))) {
      scan_elements(op, job, total, i, stop);
    }
    i = stop;
  }
#else
  scan_elements(op, job, total, i, end);
#endif
}

// Passes over a chunk's part of a segment, from i up to `end`, if it is being redone and has no doubts there.
INLINE bool skip_if_settled(const Job* job, total_t* total, ulong i, ulong end) {
  if (!REDOES || IN_PLACE) return false;
  for (ulong k = fine_bit(job, i); k <= fine_bit(job, end - 1); ++k) {
    if (is_in_doubt(job->doubts, k)) return false;
  }
  total_clear(total);
  return true;
}

// Ends the segment whose tail is at position i. A reduction writes its result to `slot`.
INLINE void close_segment(const Operands* op, const Job* job, total_t* total, ulong i, ulong slot) {
#if !IS_SCAN
  if (slot < job->extent.slots && UNLIKELY(!total_deliver(op, total, slot))) doubt_position(job, i);
#endif
  total_clear(total);
}
