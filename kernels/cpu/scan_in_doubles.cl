// A short cut for blocks/narrow_exact_scan.cl, in vectors. Terms are split without error at one place, and
// the parts above and below it are scanned apart. Doubles hold both prefixes exactly, so their sum rounds
// once.
#include "blocks/chunk_sum.cl"
#include "blocks/fixed_point.cl"
#include "cpu/large_double.cl"

typedef double Sum;
typedef double8 Sum8;
#include "cpu/scan_lanes.cl"

// The low parts of a step's terms, and the low carry, add up to less than 2^53 units.
#define STEP 32
#define LOW_PLACES 48
// Above those, the carry and a step's terms may each take this many.
#define HIGH_PLACES 50

INLINE double unit_at(uint place) { return as_double((ulong)(place + 1023 - UNIT_PLACE) << 52); }

INLINE Results rounded_sums(double8 high, double8 low) {
  const double8 sum = high + low;
  Results y;
#if RESULT_SIZE == 8
  y.longs = as_ulong8(sum);
#else
  // As sum_to_odd in platform/doubles.cl. The error is exact since `high` is a multiple of low's last bit.
  const double8 error = low - (sum - high);
  const ulong8 inexact = as_ulong8(error != 0) >> 63;
  const ulong8 towards_zero = as_ulong8(sum) - ((as_ulong8(error) ^ as_ulong8(sum)) >> 63 & inexact);
  y.words[0] = as_uint8(convert_float8(as_double8(towards_zero | inexact)));
#endif
  return y;
}

// Scans from `start` for as long as the prefixes fit, and returns where it stopped.
INLINE ulong scan_in_doubles(const Operands* op, ulong start, ulong end, ulong n,
                             const global ChunkSum* terms, uint base, Fixed* carry) {
  const uint cut = base + LOW_PLACES;
  // Subnormals might be flushed, and the very largest doubles overflow.
  const bool is_safe = terms->lowest > TERM_LOWEST && base > UNIT_PLACE - 1000 && base < UNIT_PLACE + 900;
  const bool terms_fit = terms->highest + TERM_DIGITS + 5 <= cut + HIGH_PLACES;
  const bool carry_fits = abs((long)carry->high) >> (LOW_PLACES + HIGH_PLACES - 64) == 0;
  if (!is_safe || !terms_fit || !carry_fits) return start;

  const bool streams = streams_results(op, n);
  const double splitter = large_double(cut);
  const double limit = unit_at(cut + HIGH_PLACES);
  double8 high = (long)(carry->high << (64 - LOW_PLACES) | carry->low >> LOW_PLACES) * unit_at(cut);
  double8 low = (long)(carry->low & ((1ul << LOW_PLACES) - 1)) * unit_at(base);
  for (; start + STEP <= end && fabs(high.s0) <= limit; start += STEP) {
    double8 highs[STEP / 8];
    double8 lows[STEP / 8];
    for (ulong row = 0; row < STEP / 8; ++row) {
      Lanes eight;
      UNROLLED for (uint k = 0; k < 8; ++k) {
        term_t x;
        term_load(op, start + 8 * row + k, &x);
        eight.lanes[k] = term_decode(x);
      }
      const double8 above = eight.whole + splitter - splitter;
      highs[row] = scan_lanes(above, EXCLUSIVE, &high);
      lows[row] = scan_lanes(eight.whole - above, EXCLUSIVE, &low);
    }
    // One loop would be a chain too long for a core to overlap its rounds.
    for (ulong row = 0; row < STEP / 8; ++row) {
      const Results y = rounded_sums(highs[row], lows[row]);
      store_results(op, start + 8 * row, &y, streams);
    }
    const double8 excess = low + splitter - splitter;
    high += excess;
    low -= excess;
  }
  end_streaming();
  *carry = add_fixed(shifted(high.s0 / unit_at(cut), LOW_PLACES), shifted(low.s0 / unit_at(base), 0));
  return start;
}
