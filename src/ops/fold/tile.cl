#pragma once
// What a GPU's group does to one tile. The tile is read in coalesced packets and put in local memory, where
// each work-item has a run of ITEMS neighbours. It walks through them once to find what it passes on, and
// again, from what precedes it, to replace them by their results.
#include "fold/estimate.cl"

#define SLOT_SIZE (sizeof(term_t) > sizeof(result_t) ? sizeof(term_t) : sizeof(result_t))

typedef union __attribute__((aligned(PACKET * SLOT_SIZE < 16 ? PACKET * SLOT_SIZE : 16))) {
  term_t terms[PACKET * SLOT_SIZE / sizeof(term_t)];
  result_t results[PACKET * SLOT_SIZE / sizeof(result_t)];
} Packet;

// Where results are written one by one, each term lies in the room of its own result.
#define TERM_AT(k) ((k) * (COUNTS_TERMS ? SLOT_SIZE / sizeof(term_t) : 1))
#define RESULT_AT(k) ((k) * (COUNTS_TERMS ? SLOT_SIZE / sizeof(result_t) : 1))

typedef struct {
  Packet packets[CLTALLY_PADDED_(Packet, ROWS * GROUP)];
  StretchSpace scan;
  Marks marks;
  ushort present[COUNTS_TERMS ? ROWS * GROUP : 1];
  // For each run: a bit for each of its tails, and how many the tile has before it.
  uint2 runs[COUNTS_TAILS ? GROUP : 1];
} TileSpace;

INLINE uint in_row(uint row) { return CLTALLY_PADDED_(Packet, row * GROUP + local_id()); }
INLINE uint in_run(uint row) { return CLTALLY_PADDED_(Packet, local_id() * ROWS + row); }

INLINE result_t result_in_tile(const local TileSpace* space, uint offset) {
  return space->packets[CLTALLY_PADDED_(Packet, offset / PACKET)].results[RESULT_AT(offset % PACKET)];
}

// Light accumulators are fastest unrolled. Heavy ones would take long to compile, and many registers.
#ifdef TOTAL_HAS_PARTS
#define OVER_RUN ROLLED
#elif PART_WORDS <= 2
#define OVER_RUN UNROLLED
#else
#define OVER_RUN _Pragma("unroll 2")
#endif

#if COUNTS_TERMS
// No term can stand for an absent one here.
INLINE void add_item(total_t* total, uint k, const local TileSpace* space) {
  const bool present = has_bit(space->present[local_id() * ROWS + k / PACKET], k % PACKET);
  total_add(total, space->packets[in_run(k / PACKET)].terms[TERM_AT(k % PACKET)], present, 0);
}

INLINE void find_open_total(uint tails, total_t* total, const local TileSpace* space) {
  total_clear(total);
  ROLLED for (uint k = 32 - clz(tails); k < ITEMS; ++k) add_item(total, k, space);
}
#else
// Adds the items of the run that have a bit in `open`.
#define ADD_RUN(add, to)                                                            \
  OVER_RUN for (uint row = 0; row < ROWS; ++row) {                                  \
    const Packet packet = space->packets[in_run(row)];                              \
    UNROLLED for (uint k = 0; k < PACKET; ++k) {                                    \
      add(to, has_bit(open >> row * PACKET, k) ? packet.terms[k] : total_neutral()); \
    }                                                                               \
  }

INLINE void add_to_total(total_t* total, term_t x) { total_add(total, x, true, 0); }

// Of the items after the last tail.
INLINE void find_open_total(uint tails, total_t* total, const local TileSpace* space) {
  const uint open = TAIL_WORDS == 0 ? ~0u : (uint)(~0ul << (32 - clz(tails)));
#ifdef TOTAL_HAS_ESTIMATE
  Estimate estimate;
  clear_estimate(&estimate);
  ADD_RUN(add_to_estimate, &estimate)
  if (total_of_estimate(estimate, total)) return;
#endif
  total_clear(total);
  ADD_RUN(add_to_total, total)
}
#endif

typedef struct {
  uint tails;
  // What precedes the run within the tile.
  Stretch before;
} Run;

// Loads and scans a tile, and gives every work-item its total.
INLINE void begin_tile(const Operands* op, const Job* job, ulong start, Run* run, Stretch* whole,
                       local TileSpace* space) {
  term_t x[ITEMS];
  uint present = term_load_tile(op, start, job->extent.n, x);
  if (KEYS_MAY_BE_ABSENT) run->tails = find_tails(op, job, start, &space->marks, &present);
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    Packet packet;
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const bool is_neutral = (KEYS_MAY_BE_ABSENT || !IS_SUM) && !has_bit(present, row * PACKET + k);
      packet.terms[TERM_AT(k)] = is_neutral ? total_neutral() : x[row * PACKET + k];
    }
    space->packets[in_row(row)] = packet;
    if (COUNTS_TERMS) space->present[row * GROUP + local_id()] = present >> row * PACKET & WHOLE_PACKET;
  }
  if (!KEYS_MAY_BE_ABSENT) run->tails = find_tails(op, job, start, &space->marks, &present);
  if (KEYS_MAY_BE_ABSENT) local_barrier();

  find_open_total(run->tails, &run->before.open, space);
  run->before.tails = popcount(run->tails);
  scan_stretches(&run->before, whole, &space->scan);
}

#if COUNTS_TERMS
// As estimate_results. An accumulator with outputs of its own is by offsets, and delivers them at once.
INLINE uint counted_results(const Operands* op, const Job* job, ulong start, total_t total, uint tails,
                            local TileSpace* space) {
  uint doubts = 0, k = 0;
  // Results come after all the terms of a segment, so that the work-items of a warp find theirs together.
  ROLLED for (; tails != 0; tails &= tails - 1) {
    const uint tail = lowest_bit(tails);
    ROLLED for (; k <= tail; ++k) add_item(&total, k, space);
#ifdef TOTAL_DELIVERS
    const Span span = span_of(job, start);
    const ulong slot = segment_of(op, start + local_id() * ITEMS + tail, span.first, span.end - 1);
    doubts |= (uint)!total_deliver(op, &total, slot) << tail;
#else
    result_t y;
    doubts |= (uint)!total_result(&total, &y) << tail;
    space->packets[in_run(tail / PACKET)].results[RESULT_AT(tail % PACKET)] = y;
#endif
    total_clear(&total);
  }
  return doubts;
}
#else
// Which doubts an estimate has does not matter, since the accumulator then goes through the whole run.
#ifdef TOTAL_HAS_ESTIMATE
#define DOUBT_BIT(k) 1
#else
#define DOUBT_BIT(k) (1u << (k))
#endif

// Replaces the terms of a scan, or the tails of a reduction, by their results. Returns a bit for each doubt.
INLINE uint estimate_results(const total_t* before, uint tails, local TileSpace* space) {
  Estimate running = estimate_of(before);
  uint doubts = 0;
  OVER_RUN for (uint row = 0; row < ROWS; ++row) {
    const Packet packet = space->packets[in_run(row)];
    Packet done = packet;
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const bool is_tail = TAIL_WORDS != 0 && has_bit(tails >> row * PACKET, k);
      if (!EXCLUSIVE) add_to_estimate(&running, packet.terms[k]);
      if (IS_SCAN || is_tail) {
        if (!result_of_estimate(&running, &done.results[k])) doubts |= DOUBT_BIT(row * PACKET + k);
      }
      if (EXCLUSIVE) add_to_estimate(&running, packet.terms[k]);
      if (is_tail) clear_estimate(&running);
    }
    space->packets[in_run(row)] = done;
  }
  return doubts;
}
#endif

#ifdef TOTAL_HAS_ESTIMATE
// The same with the accumulator itself. The terms are gone from local memory, so they are read again.
INLINE uint find_results(const Operands* op, const Job* job, ulong first, total_t total, uint tails,
                         local TileSpace* space) {
  uint doubts = 0;
  const uint count = min(sub_sat(job->extent.n, first), (ulong)ITEMS);
  ROLLED for (uint k = 0; k < count; ++k) {
    term_t x;
    term_load(op, first + k, &x);
#if KEYS_MAY_BE_ABSENT
    cut_t key;
    if (!cut_load(op, first + k, &key)) x = total_neutral();
#endif
    result_t y;
    if (!EXCLUSIVE) add_to_total(&total, x);
    doubts |= (uint)(!total_result(&total, &y) && (IS_SCAN || has_bit(tails, k))) << k;
    if (EXCLUSIVE) add_to_total(&total, x);
    space->packets[in_run(k / PACKET)].results[k % PACKET] = y;
    if (has_bit(tails, k)) total_clear(&total);
  }
  return doubts;
}
#endif

#if !IS_SCAN
// The cuts define it. The tile has `count` tails, and `slot` came before it; both hold only for keys.
INLINE void write_results(const Operands* op, const Job* job, ulong start, ulong slot, uint count,
                          const local TileSpace* space);
#endif

// Writes the tile's results. `carry` precedes it. Put a barrier before using `space` again.
INLINE void end_tile(const Operands* op, const Job* job, ulong start, const Run* run, const Stretch* carry,
                     uint count, local TileSpace* space) {
  if (COUNTS_TAILS) space->runs[local_id()] = (uint2)(run->tails, (uint)run->before.tails);
  if (IS_SCAN || run->tails != 0) {
    Stretch before = *carry;
    append_stretch(&before, &run->before);
    const ulong first = start + local_id() * ITEMS;
#if COUNTS_TERMS
    const uint doubts = counted_results(op, job, start, before.open, run->tails, space);
#else
    uint doubts = estimate_results(&before.open, run->tails, space);
#endif
#ifdef TOTAL_HAS_ESTIMATE
    if (UNLIKELY(doubts != 0)) doubts = find_results(op, job, first, before.open, run->tails, space);
#endif
    // Only results that are written count.
    if (UNLIKELY(doubts != 0) && first + lowest_bit(doubts) < job->extent.n &&
        (!COUNTS_TAILS || before.tails + popcount(run->tails & ~doubts & (doubts - 1)) < job->extent.slots)) {
      doubt_position(job, first);
    }
  }
  local_barrier();
#if IS_SCAN
  if (!job->writes) return;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const Packet packet = space->packets[in_row(row)];
    result_store_row(op, start, job->extent.n, row, packet.results);
  }
#elif !defined(TOTAL_DELIVERS)
  write_results(op, job, start, carry->tails, count, space);
#endif
}
