// The engine for a commutative reduction of segments that are long on average: a warp sums one piece of a
// segment after another, with no scan and no barrier. As in Merrill and Garland's merge-based SpMV, the
// warps share elements and segments evenly, a segment counting as SEGMENT_COST elements.
#include "blocks/group_reduce.cl"

#define LOADS 8

typedef struct {
  ulong segment;
  ulong position;
} Place;

// What a warp cannot finish alone: its piece of the first segment that it closes, and of the one that it
// leaves open.
typedef struct {
  Total lead;
  Total open;
  ulong first_segment;
  uint closes;
} Ends;

INLINE ulong cost_before(const Operands* op, ulong s) { return offset_at(op, s) + SEGMENT_COST * s; }
INLINE uint warp_number(void) { return group_id() * WARPS + warp_id(); }

// A search with a probe for each lane.
INLINE Place place_at(const Operands* op, const Job* job, ulong cost) {
  ulong low = 0;
  for (ulong high = job->slots; low < high;) {
    const ulong step = (high - low + WARP - 1) / WARP;
    const ulong probe = low + (lane_id() + 1) * step;
    low += step * warp_max(probe <= high && cost_before(op, probe) <= cost ? lane_id() + 1 : 0);
    high = min(high, low + step - 1);
  }
  const ulong stop = low < job->slots ? min(offset_at(op, low + 1), job->n) : job->n;
  return (Place){low, min(cost - SEGMENT_COST * low, stop)};
}

INLINE Total reduce_piece(const Operands* op, const Job* job, ulong start, ulong end) {
  Total total = no_total();
  for (ulong i = start + lane_id(); i < end; i += LOADS * WARP) {
    const uint left = end - i;
    term_t x[LOADS];
    bool present[LOADS];
    UNROLLED for (uint k = 0; k < LOADS; ++k) {
      x[k] = 0;
      present[k] = k * WARP < left && term_load(op, i + k * WARP, x + k);
    }
    // Together the lanes ask for the next batch.
    const ulong next = i + LOADS * WARP + (LOADS - 1) * lane_id();
    if (next < job->n) term_prefetch(op, next);
    UNROLLED for (uint k = 0; k < LOADS; ++k) total = with_term(total, x[k], present[k], job->base);
  }
  return warp_reduce(total, WARP);
}

KERNEL fold_shares(FOLD_PARAMETERS, ulong share, global Ends* ends) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  // Find the ends of this warp's share.
  const Place from = place_at(&op, &job, warp_number() * share);
  const Place to = place_at(&op, &job, (warp_number() + 1) * share);
  global Ends* own = ends + warp_number();

  // Close the segments that end in it. The first may have begun in another share, and waits for join_shares.
  ulong start = from.position;
  for (ulong s = from.segment; s < to.segment; ++s) {
    const ulong end = max(min(offset_at(&op, s + 1), to.position), start);
    const Total total = reduce_piece(&op, &job, start, end);
    if (lane_id() == 0 && s == from.segment) own->lead = total;
    if (lane_id() == 0 && s != from.segment) result_store(&op, s, result_of(total, job.base));
    start = end;
  }
  const Total open = reduce_piece(&op, &job, start, to.position);
  if (lane_id() == 0) {
    own->open = open;
    own->first_segment = from.segment;
    own->closes = from.segment < to.segment;
  }
}

// Completes each warp's first segment with the pieces that earlier warps left open.
KERNEL join_shares(FOLD_PARAMETERS, ulong share, const global Ends* ends) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const global Ends* own = ends + warp_number();
  if (job.idle || !own->closes) return;
  Total total = no_total();
  const uint first = min(cost_before(&op, own->first_segment) / share, (ulong)warp_number());
#pragma unroll 8
  for (uint w = first + lane_id(); w < warp_number(); w += WARP) total = combine(total, ends[w].open);
  total = combine(warp_reduce(total, WARP), own->lead);
  if (lane_id() == 0) result_store(&op, own->first_segment, result_of(total, job.base));
}
