// Each work-item sums its chunk in blocks. The terms of a block nearly always lie close enough together
// to add as 64-bit integers, which vectorises. Other blocks go term by term.
#include "blocks/exact_total.cl"
#include "cpu/fixed_point.cl"

// How far a part may be shifted before BLOCK of them could overflow.
#define MAX_SHIFT (63 - PART_BITS - (31 - clz((uint)BLOCK)))

typedef struct {
  uint lowest;
  uint highest;
} Places;

// Adds a block as if no term had a place below `base`, and says which places its terms did have.
INLINE Places try_block(const Operands* op, ulong start, ulong end, uint base, long* parts) {
  uint lowest = UINT_MAX;
  uint highest = 0;
  ulong sums[2] = {0, 0};
  for (ulong i = start; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    const uint place = term_place(x);
    lowest = min(lowest, term_magnitude(x) != 0 ? place : UINT_MAX);
    highest = max(highest, place);
    UNROLLED for (uint part = 0; part < PARTS; ++part) sums[part] += fixed_part(x, part, place - base);
  }
  UNROLLED for (uint part = 0; part < PARTS; ++part) parts[part] = sums[part];
  return (Places){lowest, highest};
}

INLINE void add_each_term(const Operands* op, ulong start, ulong end, local GroupSum* sum) {
  for (ulong i = start; i < end; ++i) {
    term_t x;
    term_load(op, i, &x);
    if (UNLIKELY(term_place(x) > TERM_HIGHEST)) {
      sum->nonfinite |= term_nonfinite(x);
      continue;
    }
    const Digits cut = digits_of_term(x);
    UNROLLED for (uint d = 0; d < (TERM_DIGITS > 32 ? 3 : 2); ++d) {
      sum->limbs[cut.limb + d - FIRST_LIMB] += cut.digits[d];
    }
  }
}

KERNEL exact_sum(OPERAND_PARAMETERS, ulong n, ulong chunk, global Sums* sums) {
  const Operands op = OPERANDS;
  local GroupSum sum;
  clear_group_sum(&sum);

  uint base = TERM_LOWEST;
  const ulong end = chunk_end(group_id(), chunk, n);
  for (ulong start = group_id() * chunk; start < end; start += BLOCK) {
    const ulong block_end = min(start + BLOCK, end);
    // The base that suited the last block is the guess for this one.
    for (;;) {
      long parts[PARTS];
      const Places places = try_block(&op, start, block_end, base, parts);
      if (places.lowest > places.highest) break;
      sum.lowest = min(sum.lowest, places.lowest);
      sum.highest = max(sum.highest, places.highest);
      if (places.highest > TERM_HIGHEST || places.highest - places.lowest > MAX_SHIFT) {
        add_each_term(&op, start, block_end, &sum);
        break;
      }
      if (places.lowest >= base && places.highest <= base + MAX_SHIFT) {
        for (uint part = 0; part < PARTS; ++part) {
          add_digits(&sum, digits_of_signed(parts[part], base + part * PART_BITS));
        }
        break;
      }
      base = min(places.lowest, max(places.highest + 2, TERM_LOWEST + MAX_SHIFT) - MAX_SHIFT);
    }
  }
  hand_in(&sum, sums);
}
