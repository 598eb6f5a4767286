// A work-item's walks through one packet of a tile: one to find what it passes on, and one for its results.
typedef struct {
  term_t x[PACKET];
  // These have a bit for each item.
  uint present;
  uint tails;
  // Of its first item in the tile.
  uint offset;
} Packet;

// Keeps the result of the segment that ends at `offset`, after `rank` others have ended in the tile.
INLINE void stage(uint offset, uint rank, Total total, result_t y, local FoldSpace* space) {
  const uint place = COUNTS_TAILS ? rank : offset;
  if (rank == 0) {
    space->lead = total;
    space->lead_place = place;
  }
  space->shared.staged.results[STAGED(place)] = y;
  if (COUNTS_TAILS) space->shared.staged.offsets[STAGED(place)] = offset;
}

#if NVIDIA && IN_PAIRS && TERM_SIZE == 4 && RESULT_SIZE == 4
#include "fold/bounded_walks.cl"
// A scan is then seldom in doubt, whatever its terms, and an unrolled walk would cost it registers.
#define SCAN_LOOP ROLLED
#else
#define SCAN_LOOP UNROLLED
#define try_open_total(packet, total) false
#define try_scan(job, packet, before, y) false
#define try_stage(packet, before, space) false
#endif

INLINE Total with_item(Total total, const Job* job, const Packet* packet, uint k) {
  return with_term(total, packet->x[k], has_bit(packet->present, k), job->base);
}

// Of the items after the last tail.
INLINE Total open_total(const Job* job, Packet packet) {
  Total total = total_of(packet.x[0], has_bit(packet.present, 0), job->base);
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    if (k > 0) total = with_item(total, job, &packet, k);
    if (has_bit(packet.tails, k)) total = no_total();
  }
  return total;
}

#if IS_SCAN
INLINE void scan_packet(const Job* job, Packet packet, Total running, result_t* y) {
  // A loop that is not unrolled moves what it indexes out of registers. That must not be `y`, nor a bare
  // array, whose memory NVIDIA's compiler would share with others.
  struct {
    result_t y[PACKET];
  } found;
  SCAN_LOOP for (uint k = 0; k < PACKET; ++k) {
    const Total next = with_item(running, job, &packet, k);
    found.y[k] = result_of(job->exclusive ? running : next, job->base);
    running = has_bit(packet.tails, k) ? no_total() : next;
  }
  UNROLLED for (uint k = 0; k < PACKET; ++k) y[k] = found.y[k];
}
#elif STAGES
// `before` is what precedes the packet in the tile.
INLINE void stage_packet(const Job* job, Packet packet, Prefix before, local FoldSpace* space) {
  Total running = total_in(before);
  uint rank = tails_in(before);
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    running = with_item(running, job, &packet, k);
    if (!has_bit(packet.tails, k)) continue;
    stage(packet.offset + k, rank++, running, result_of(running, job->base), space);
    running = no_total();
  }
}
#endif
