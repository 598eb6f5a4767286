// An exact scan in one pass, for NVIDIA GPUs with fast doubles. Each prefix is kept between two bounds, and
// where both round to the same result, that is the right one (Ziv's test). Where they do not, the kernel
// raises the doubt of blocks/doubt.cl. That takes a nonfinite term, or terms of very different sizes.
#include "platform/doubles.cl"

// The true sum is `leading` plus a number within `rest`.
typedef struct {
  double leading;
  Bounds rest;
} Prefix;

INLINE Prefix no_prefix(void) { return (Prefix){0, {0, 0}}; }

INLINE Prefix plus(Prefix a, double b) {
  const double sum = a.leading + b;
  return (Prefix){sum, bounded_sum(a.rest, error_of(a.leading, b, sum))};
}

INLINE Prefix extend(Prefix a, Prefix b) {
  return plus((Prefix){a.leading, add_bounds(a.rest, b.rest)}, b.leading);
}

typedef Prefix Carry;
#include "blocks/group_scan.cl"
#include "blocks/look_back_in_order.cl"

// The tile lies in local memory, where each work-item has a run of ROWS packets that follow each other.
typedef union __attribute__((aligned(PACKET * RESULT_SIZE))) {
  term_t terms[PACKET];
  result_t results[PACKET];
} Packet;

INLINE uint place_in_row(uint row) { return CLTALLY_PADDED_(Packet, row * GROUP + local_id()); }
INLINE uint place_in_run(uint k) { return CLTALLY_PADDED_(Packet, local_id() * ROWS + k); }

INLINE Prefix sum_run(const local Packet* tile) {
  // The sum of so few floats nearly always fits in one double.
  if (TERM_SIZE == 4) {
    Bounds sum = {0, 0};
    UNROLLED for (uint p = 0; p < ROWS; ++p) {
      const Packet packet = tile[place_in_run(p)];
      UNROLLED for (uint k = 0; k < PACKET; ++k) sum = bounded_sum(sum, term_decode(packet.terms[k]));
    }
    if (!UNLIKELY(sum.low != sum.high)) return (Prefix){sum.high, {0, 0}};
  }
  Prefix sum = no_prefix();
#pragma unroll 2
  for (uint p = 0; p < ROWS; ++p) {
    const Packet packet = tile[place_in_run(p)];
    UNROLLED for (uint k = 0; k < PACKET; ++k) sum = plus(sum, term_decode(packet.terms[k]));
  }
  return sum;
}

#if RESULT_SIZE == 8
typedef double Rounded;
INLINE Rounded rounded_sum(double a, double b) { return a + b; }
#else
typedef float Rounded;
INLINE Rounded rounded_sum(double a, double b) { return sum_to_odd(a, b); }
#endif

// Replaces the run's terms by their results, and returns whether all are certain.
INLINE bool scan_run(local Packet* tile, Prefix running) {
  bool is_in_doubt = false;
#pragma unroll 2
  for (uint p = 0; p < ROWS; ++p) {
    const Packet packet = tile[place_in_run(p)];
    Packet done;
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const Prefix next = plus(running, term_decode(packet.terms[k]));
      const Prefix prefix = EXCLUSIVE ? running : next;
      const Rounded high = rounded_sum(prefix.leading, prefix.rest.high);
      is_in_doubt |= rounded_sum(prefix.leading, prefix.rest.low) != high;
      // The lower bound of an exact zero may be -0.
      done.results[k] = result_encode(high);
      running = next;
    }
    tile[place_in_run(p)] = done;
  }
  return !is_in_doubt;
}

KERNEL scan_within_bounds(OPERAND_PARAMETERS, ulong n, global ulong* words, uint stamp, uint ahead,
                          ulong initial) {
  const Operands op = OPERANDS;
  const Board board = {words, stamp};
  local Packet tile[CLTALLY_PADDED_(Packet, ROWS * GROUP)];
  local GroupScanSpace scan_space;
  local LookBackSpace look_back_space;

  const ulong start = (ulong)group_id() * TILE;
  term_t x[ITEMS];
  term_load_tile(&op, start, n, x);
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    Packet packet;
    UNROLLED for (uint k = 0; k < PACKET; ++k) packet.terms[k] = x[row * PACKET + k];
    tile[place_in_row(row)] = packet;
  }
  local_barrier();

  Prefix total;
  const Prefix earlier_runs = group_exclusive_scan(sum_run(tile), &total, &scan_space);
  post_tile(board, total);
  if (ahead != 0) term_prefetch_tile(&op, start + ahead, n);
  const Prefix first = plus(no_prefix(), result_decode((result_t)initial));
  const Prefix earlier_tiles = look_back_in_order(board, first, total, &look_back_space);
  if (!scan_run(tile, extend(earlier_tiles, earlier_runs))) *doubt_at(&op, 0) = 1;
  local_barrier();

  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    const Packet packet = tile[place_in_row(row)];
    result_store_row(&op, start, n, row, packet.results);
  }
}
