#pragma once
// An accumulator passes between work-items in parts. All but the biggest are one part.
#ifndef TOTAL_HAS_PARTS
typedef total_t Part;
typedef uint Parts;
#define FIRST_PART 0

// Negative after the last.
INLINE int next_part(const Parts* parts, int p) { return -1; }
// The parts that any of the group's accumulators has.
INLINE Parts parts_in_group(const total_t* total, local Parts* shared) { return 0; }
INLINE Part part_of(const total_t* total, int p) { return *total; }
INLINE void set_part(total_t* total, int p, Part part) { *total = part; }

INLINE Part no_part(void) {
  Part none;
  total_clear(&none);
  return none;
}

INLINE Part join_parts(Part a, Part b) {
  total_merge(&a, &b);
  return a;
}
#endif
