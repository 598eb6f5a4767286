// A CPU's running sums in its own arithmetic, in vectors.
typedef NATIVE Lane;
typedef PASTE(NATIVE, 8) Lanes;
#include "accumulators/scan_lanes.cl"

#define ${NAME}_SCANS_BLOCKS 1

// See fold/serial.cl.
INLINE bool ${name}_scan_block(const Operands* op, ${name}_t* sum, ulong i, uint count, bool writes,
                               bool streams) {
  Lanes carry = *sum;
  for (const ulong end = i + count; i < end; i += 8) {
    union {
      Lanes whole;
      Lane lanes[8];
    } sums;
    UNROLLED for (uint k = 0; k < 8; ++k) {
      term_t x;
      term_load(op, i + k, &x);
      sums.lanes[k] = term_decode(x);
    }
    sums.whole = scan_lanes(sums.whole, &carry);
    Results y;
#if RESULT_IS_FLOAT && RESULT_SIZE == 8
    // The compiler would branch on each lane.
    y.longs = sums.whole != sums.whole ? RESULT_NAN : as_ulong8(sums.whole);
#else
    UNROLLED for (uint k = 0; k < 8; ++k) ${name}_result(&sums.lanes[k], &y.lanes[k]);
#endif
    store_results(op, i, &y, streams);
  }
  *sum = carry.s0;
  return true;
}
