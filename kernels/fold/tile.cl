#pragma once
// What a GPU's group does to one tile of a fold.
#include "fold/prefix.cl"

#define STAGES (!IS_SCAN && !CUTS_NONE)
// Gaps keep a warp's long packets in different banks.
#define STAGED(place) ((place) + (NVIDIA && PACKET == 16 ? (place) / 32 : 0))

typedef struct {
  union {
    TileScanSpace scan;
    // A reduction's results wait here to be written in coalesced runs: by keys in order, each with its
    // tail's place in the tile, and by offsets at that place.
    struct {
      result_t results[STAGES ? STAGED(TILE) : 1];
      ushort offsets[COUNTS_TAILS ? STAGED(TILE) : 1];
    } staged;
  } shared;
  // The tile's first result waits for what precedes the tile.
  Total lead;
  uint lead_place;
  uint marks[CUTS_OFFSETS ? GROUP : 1];
} FoldSpace;

// This work-item's part of a tile.
typedef struct {
  term_t x[ITEMS];
  uint present;
  uint tails;
  // What precedes each packet within the tile.
  Prefix packets[ROWS];
#if CUTS_OFFSETS
  Span span;
#endif
} Items;

#include "fold/packet.cl"

INLINE Packet packet_of(const Items* items, uint row) {
  Packet packet;
  UNROLLED for (uint k = 0; k < PACKET; ++k) packet.x[k] = items->x[row * PACKET + k];
  packet.present = items->present >> row * PACKET;
  packet.tails = items->tails >> row * PACKET & WHOLE_PACKET;
  packet.offset = item_offset(row * PACKET);
  return packet;
}

INLINE Prefix first_prefix(const Operands* op) {
#if CUTS_NONE
  return prefix_of(initial_total(op), 0);
#else
  return no_prefix();
#endif
}

// Loads and scans a tile, and returns its total.
INLINE Prefix begin_tile(const Operands* op, const Job* job, ulong start, const global ulong* firsts,
                         Items* items, local FoldSpace* space) {
  // Load the terms and mark the tails.
#if CUTS_OFFSETS
  items->span = span_of(firsts, start);
#endif
  items->present = term_load_tile(op, start, job->n, items->x);
#if CUTS_OFFSETS
  items->tails = mark_tails(op, items->span, start, space->marks);
#elif CUTS_KEYS
  uint has_key;
  items->tails = mark_tails(op, job, start, &has_key);
  if (KEYS_MAY_BE_ABSENT) {
    items->present &= has_key;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) items->x[k] = has_bit(has_key, k) ? items->x[k] : (term_t)0;
  }
#else
  items->tails = 0;
#endif

  // Make a Prefix of each packet, and scan those.
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const Packet packet = packet_of(items, row);
    Total total;
    if (!try_open_total(packet, &total)) total = open_total(job, packet);
    items->packets[row] = prefix_of(total, COUNTS_TAILS ? popcount(packet.tails) : packet.tails);
  }
  return tile_scan(items->packets, &space->shared.scan);
}

#if IS_SCAN
// `carry` precedes the tile, and `own` is its total.
INLINE void end_tile(const Operands* op, const Job* job, ulong start, const Items* items, Prefix carry,
                     Prefix own, local FoldSpace* space) {
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const Total before = total_in(extend(carry, items->packets[row]));
    result_t y[PACKET];
    if (!try_scan(job, packet_of(items, row), before, y)) scan_packet(job, packet_of(items, row), before, y);
    result_store_row(op, start, job->n, row, y);
  }
}
#elif STAGES
// Put a barrier after it.
INLINE void stage_results(const Job* job, const Items* items, local FoldSpace* space) {
  if (ROWS > 1) local_barrier();
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const Packet packet = packet_of(items, row);
    if (packet.tails == 0 || try_stage(packet, items->packets[row], space)) continue;
    stage_packet(job, packet, items->packets[row], space);
  }
}

INLINE result_t staged_result(const Job* job, uint place, Prefix carry, const local FoldSpace* space) {
  if (place != space->lead_place) return space->shared.staged.results[STAGED(place)];
  return result_of(combine(total_in(carry), space->lead), job->base);
}

// Writes the staged results. Put a barrier before using `space` again.
INLINE void end_tile(const Operands* op, const Job* job, ulong start, const Items* items, Prefix carry,
                     Prefix own, local FoldSpace* space) {
#if CUTS_OFFSETS
  for (uint task = local_id(); task < items->span.tasks; task += BATCH * GROUP) {
    ulong segments[BATCH];
    uint tails[BATCH];
    find_tails(op, items->span, start, task, segments, tails);
    UNROLLED for (uint b = 0; b < BATCH; ++b) {
      if (tails[b] != NO_TAIL) result_store(op, segments[b], staged_result(job, tails[b], carry, space));
    }
  }
#else
#pragma unroll 4
  for (uint rank = local_id(); rank < tails_in(own); rank += GROUP) {
    cut_t key;
    cut_load(op, start + space->shared.staged.offsets[STAGED(rank)], &key);
    const ulong slot = (ulong)tails_in(carry) + rank;
    close_segment(op, job, slot, canonical_key(key), staged_result(job, rank, carry, space));
  }
#endif
}
#endif
