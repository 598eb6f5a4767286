#pragma once
// The last element of a segment is its tail. A stretch of the input passes on two things: the total since its
// last tail, and how many tails it has. Only a reduction by keys counts them; elsewhere any number above 0
// will do.
#include "collectives/parts.cl"

typedef struct {
  total_t open;
  ulong tails;
} Stretch;

INLINE void clear_stretch(Stretch* stretch) {
  total_clear(&stretch->open);
  stretch->tails = 0;
}

INLINE void append_stretch(Stretch* stretch, const Stretch* later) {
  if (TAIL_WORDS != 0 && later->tails != 0) total_clear(&stretch->open);
  total_merge(&stretch->open, &later->open);
  stretch->tails += later->tails;
}

#if ON_CPU
typedef uint StretchSpace;

INLINE void scan_stretches(Stretch* own, Stretch* whole, local StretchSpace* space) {
  *whole = *own;
  clear_stretch(own);
}
#else
// One part of a Stretch, packed into words so that no padding is shuffled or stored.
#define PART_WORDS (PREFIX_WORDS - TAIL_WORDS)

typedef struct __attribute__((aligned(PREFIX_WORDS % 4 == 0 ? 16 : (PREFIX_WORDS % 2 == 0 ? 8 : 4)))) {
  uint words[PREFIX_WORDS];
} Prefix;

typedef union {
  Part whole;
  uint words[(sizeof(Part) + 3) / 4];
} PartWords;

INLINE Prefix prefix_of(Part part, ulong tails) {
  PartWords parts;
  parts.words[0] = 0;
  parts.whole = part;
  Prefix prefix;
  UNROLLED for (uint w = 0; w < PREFIX_WORDS; ++w) {
    prefix.words[w] = w < PART_WORDS ? parts.words[w] : (uint)(tails >> 32 * (w - PART_WORDS));
  }
  return prefix;
}

INLINE Part part_in(Prefix prefix) {
  PartWords parts;
  UNROLLED for (uint w = 0; w < sizeof(parts) / 4; ++w) parts.words[w] = w < PART_WORDS ? prefix.words[w] : 0;
  return parts.whole;
}

INLINE ulong tails_in(Prefix prefix) {
  ulong tails = 0;
  UNROLLED for (uint w = PART_WORDS; w < PREFIX_WORDS; ++w) {
    tails |= (ulong)prefix.words[w] << 32 * (w - PART_WORDS);
  }
  return tails;
}

INLINE Prefix no_prefix(void) { return prefix_of(no_part(), 0); }

// Where only their presence matters, tails are not added, since a long input could wrap their number to 0.
INLINE Prefix extend(Prefix a, Prefix b) {
  const Part part = tails_in(b) != 0 ? part_in(b) : join_parts(part_in(a), part_in(b));
  return prefix_of(part, COUNTS_TAILS ? tails_in(a) + tails_in(b) : tails_in(a) | tails_in(b));
}

#include "collectives/group_scan.cl"

typedef struct {
  GroupScanSpace scan;
  Parts shared;
} StretchSpace;

// Replaces each work-item's stretch by those of the earlier ones, and gives it the whole group's. Put a
// barrier before using `space` again.
INLINE void scan_stretches(Stretch* own, Stretch* whole, local StretchSpace* space) {
  const ulong tails = COUNTS_TAILS ? own->tails : own->tails != 0;
  const Parts parts = parts_in_group(&own->open, &space->shared);
  total_clear(&whole->open);
  int p = FIRST_PART;
  do {
    Prefix all;
    const Prefix earlier = group_exclusive_scan(prefix_of(part_of(&own->open, p), tails), &all, &space->scan);
    set_part(&own->open, p, part_in(earlier));
    set_part(&whole->open, p, part_in(all));
    own->tails = tails_in(earlier);
    whole->tails = tails_in(all);
    if (FIRST_PART != 0) local_barrier();
  } while ((p = next_part(&parts, p)) >= 0);
}
#endif
