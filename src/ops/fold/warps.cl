// NVIDIA's engine for a commutative reduction of segments that are long on average:
// a warp sums one piece of a
// segment after another, with no scan and no barrier. As in Merrill and Garland's merge-based SpMV, the
// warps share elements and segments evenly, a segment counting as SEGMENT_COST elements.
#include "collectives/merge_team.cl"

typedef struct {
  ulong segment;
  ulong position;
} Place;

// What a warp cannot finish alone: its piece of the first segment that it closes, and of the one that it
// leaves open.
typedef struct {
  total_t lead;
  total_t open;
  ulong first_segment;
  uint closes;
} Ends;

INLINE ulong cost_before(const Operands* op, ulong s) { return offset_at(op, s) + SEGMENT_COST * s; }
INLINE uint warp_number(void) { return group_id() * WARPS + warp_id(); }

// A search with a probe for each lane.
INLINE Place place_at(const Operands* op, const Job* job, ulong cost) {
  ulong low = 0;
  for (ulong high = job->extent.slots; low < high;) {
    const ulong step = (high - low + WARP - 1) / WARP;
    const ulong probe = low + (lane_id() + 1) * step;
    low += step * warp_max(probe <= high && cost_before(op, probe) <= cost ? lane_id() + 1 : 0);
    high = min(high, low + step - 1);
  }
  const ulong stop = low < job->extent.slots ? min(offset_at(op, low + 1), job->extent.n) : job->extent.n;
  return (Place){low, min(cost - SEGMENT_COST * low, stop)};
}

// Lane 0 gets the total.
INLINE total_t merge_warp(total_t total) { return merge_part(total, (Team){WARP, lane_id(), 1}, 0); }

INLINE total_t reduce_piece(const Operands* op, const Job* job, ulong start, ulong end) {
  total_t total = no_part();
  for (ulong i = start + lane_id(); i < end; i += ITEMS * WARP) {
    const uint left = end - i;
    term_t x[ITEMS];
    uint present = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      x[k] = 0;
      present |= (uint)(k * WARP < left && term_load(op, i + k * WARP, x + k)) << k;
    }
    // Together the lanes ask for the next batch.
    const ulong next = i + ITEMS * WARP + (ITEMS - 1) * lane_id();
    if (next < job->extent.n) term_prefetch(op, next);
    total_add_items(&total, x, present, 0, 0);
  }
  return merge_warp(total);
}

INLINE void deliver_segment(const Operands* op, const Job* job, total_t total, ulong s) {
  if (UNLIKELY(!total_deliver(op, &total, s))) doubt_position(job, clamp(offset_at(op, s + 1), 1ul, max(job->extent.n, 1ul)) - 1);
}

KERNEL fold_shares(JOB_PARAMETERS, ulong share, global Ends* ends) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  // Find the ends of this warp's share.
  const Place from = place_at(&op, &job, warp_number() * share);
  const Place to = place_at(&op, &job, (warp_number() + 1) * share);
  global Ends* own = ends + warp_number();

  // Close the segments that end in it. The first may have begun in another share, and waits for join_shares.
  ulong start = from.position;
  for (ulong s = from.segment; s < to.segment; ++s) {
    const ulong end = max(min(offset_at(&op, s + 1), to.position), start);
    const total_t total = reduce_piece(&op, &job, start, end);
    if (lane_id() == 0 && s == from.segment) own->lead = total;
    if (lane_id() == 0 && s != from.segment) deliver_segment(&op, &job, total, s);
    start = end;
  }
  const total_t open = reduce_piece(&op, &job, start, to.position);
  if (lane_id() == 0) {
    own->open = open;
    own->first_segment = from.segment;
    own->closes = from.segment < to.segment;
  }
}

// Completes each warp's first segment with the pieces that earlier warps left open.
KERNEL join_shares(JOB_PARAMETERS, ulong share, const global Ends* ends) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const global Ends* own = ends + warp_number();
  if (!own->closes) return;
  total_t total = no_part();
  const uint first = min(cost_before(&op, own->first_segment) / share, (ulong)warp_number());
#pragma unroll 8
  for (uint w = first + lane_id(); w < warp_number(); w += WARP) total = join_parts(total, ends[w].open);
  total = join_parts(merge_warp(total), own->lead);
  if (lane_id() == 0) deliver_segment(&op, &job, total, own->first_segment);
}
