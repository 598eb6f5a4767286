// The second pass of an exact scan, for chunks whose prefixes fit in 128-bit fixed point. That is nearly
// all real data. It notes which chunks are left for blocks/wide_exact_scan.cl.
#include "blocks/chunk_carry.cl"

typedef struct {
  ulong low;
  ulong high;
} Prefix;

INLINE Prefix no_prefix(void) { return (Prefix){0, 0}; }

INLINE Prefix extend(Prefix a, Prefix b) {
  Prefix sum;
#if NVIDIA
  __asm__("add.cc.u64 %0, %2, %4; addc.u64 %1, %3, %5;"
      : "=&l"(sum.low), "=l"(sum.high)
      : "l"(a.low), "l"(a.high), "l"(b.low), "l"(b.high));
#else
  sum.low = a.low + b.low;
  sum.high = a.high + b.high + (sum.low < a.low);
#endif
  return sum;
}

#include "blocks/group_scan.cl"

INLINE Prefix negated_if(bool negative, Prefix value) {
  const ulong mask = -(ulong)negative;
  return extend((Prefix){value.low ^ mask, value.high ^ mask}, (Prefix){negative, 0});
}

// value * 2^shift, for a shift below 128.
INLINE Prefix shifted(long value, uint shift) {
  const ulong low = (ulong)value << shift;
  const ulong high = value >> 1 >> ~shift;
  return (shift & 64) != 0 ? (Prefix){0, low} : (Prefix){low, high};
}

INLINE Prefix fixed_term(term_t x, uint base) {
#if TERM_DIGITS < 64
  return shifted(term_significand(x), term_place(x) - base);
#else
  const Prefix halved = shifted((long)(x >> 1), UNIT_PLACE - base + 1);
  return extend(halved, shifted(x & 1, UNIT_PLACE - base));
#endif
}

#if RESULT_SIZE == 4
// The device rounds a 64-bit integer to float correctly, and two words hold the 26 bits that matter.
// The scaling is exact as long as the factor is a normal float.
INLINE bool can_round(const local ChunkCarry* carry) {
  return carry->lowest >= UNIT_PLACE - 126 && carry->ceiling <= UNIT_PLACE + 128;
}

INLINE result_t round_fixed(Prefix value, uint base) {
  const long middle = upsample((int)value.high, (uint)(value.low >> 32));
  const bool needs_high = (long)value.high != (int)value.high;
  const bool needs_middle = middle != (int)middle;
  const long high = value.high | (value.low != 0);
  const long leading = needs_high ? high : (needs_middle ? middle | ((uint)value.low != 0) : (long)value.low);
  const uint place = base + (needs_high ? 64 : (needs_middle ? 32 : 0));
  return as_uint((float)leading * as_float((place + 127 - UNIT_PLACE) << 23));
}
#else
INLINE bool can_round(const local ChunkCarry* carry) { return true; }

INLINE result_t round_fixed(Prefix value, uint base) {
  const bool negative = (long)value.high < 0;
  const Prefix size = negated_if(negative, value);
  const bool is_short = size.high == 0;
  const ulong upper = is_short ? size.low : size.high;
  const ulong lower = is_short ? 0 : size.low;
  const uint zeros = clz(upper);
  const ulong leading = upper << zeros | lower >> 1 >> ~zeros | (lower << zeros != 0);
  return upper == 0 ? 0 : result_round(negative, leading, base + (is_short ? 63 : 127) - zeros);
}
#endif

KERNEL scan_narrow_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global ChunkSum* chunks, ulong initial,
                          global uint* is_wide) {
  const Operands op = OPERANDS;
  local ChunkCarry found;
  local TileScanSpace space;
  find_carry(chunks, chunk, (result_t)initial, &found);
  const bool narrow = is_narrow(chunks, &found) && can_round(&found);
  if (local_id() == 0) is_wide[group_id()] = !narrow;

  const uint base = found.lowest < found.ceiling ? found.lowest : UNIT_PLACE;
  Prefix carry = no_prefix();
  for (uint limb = base / 32; limb < END_CARRY_LIMB && 32 * limb < found.ceiling; ++limb) {
    const long value = *carry_limb(&found, limb);
    const int shift = 32 * limb - base;
    carry = extend(carry, shift < 0 ? shifted(value >> -shift, 0) : shifted(value, shift));
  }

  const ulong end = narrow ? chunk_end(group_id(), chunk, n) : 0;
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[ITEMS];
    term_load_tile(&op, start, end, x);
    term_prefetch_tile(&op, start + TILE, end);
    Prefix packets[ROWS];
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      packets[row] = fixed_term(x[row * PACKET], base);
      UNROLLED for (uint k = 1; k < PACKET; ++k) packets[row] = extend(packets[row], fixed_term(x[row * PACKET + k], base));
    }
    const Prefix total = tile_scan(packets, &space);
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      result_t y[PACKET];
      Prefix running = extend(carry, packets[row]);
      UNROLLED for (uint k = 0; k < PACKET; ++k) {
        const Prefix next = extend(running, fixed_term(x[row * PACKET + k], base));
        y[k] = round_fixed(EXCLUSIVE ? running : next, base);
        running = next;
      }
      result_store_row(&op, start, end, row, y);
    }
    carry = extend(carry, total);
  }
}
