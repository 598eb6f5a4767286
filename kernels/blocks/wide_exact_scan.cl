// The second pass of an exact scan, for chunks of any exponent range or with nonfinite terms. A tile is
// scanned once for each limb in use, and each item rounds its prefix as the limbs go by.
#include "blocks/chunk_carry.cl"
#include "blocks/doubt.cl"

typedef long Prefix;
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b; }

#include "blocks/group_scan.cl"

// Replaces each item by its prefix within the tile, and returns the tile's total.
INLINE long scan_items(long* items, bool exclusive, local TileScanSpace* space) {
  long packet = 0;
  UNROLLED for (uint k = 0; k < PACKET; ++k) packet += items[k];
  const long total = tile_scan(&packet, space);
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    const long next = packet + items[k];
    items[k] = exclusive ? packet : next;
    packet = next;
  }
  return total;
}

KERNEL scan_wide_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global ChunkSum* chunks,
                        ulong initial, const global long* carried, uint lanes, uint lane, uint exclusive,
                        const global uint* is_wide) {
  const Operands op = OPERANDS;
  local ChunkCarry carry;
  local TileScanSpace space;
  if (get_global_id(0) == 0) clear_doubt(&op);
  RETURN_IF_IDLE(!is_wide[group_id()]);
  find_carry(chunks, chunk, (result_t)initial, (Carried){carried, lanes, lane}, &carry);

  uint nonfinite = carry.nonfinite;
  const uint end_limb = clamp(carry.ceiling / 32 + 1, (uint)FIRST_CARRY_LIMB, (uint)END_CARRY_LIMB);
  const uint first_limb = min(carry.lowest / 32, end_limb);

  const ulong end = is_wide[group_id()] ? chunk_end(group_id(), chunk, n) : 0;
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    term_t x[PACKET];
    term_load_tile(&op, start, end, x);
    Rounder rounders[PACKET];
    UNROLLED for (uint k = 0; k < PACKET; ++k) rounders[k] = start_rounding();

    long items[PACKET];
    for (uint limb = nonfinite != 0 ? end_limb : first_limb; limb < end_limb; ++limb) {
      const long before = *carry_limb(&carry, limb);
      UNROLLED for (uint k = 0; k < PACKET; ++k) items[k] = digit_in(digits_of_term(x[k]), limb);
      const long total = scan_items(items, exclusive, &space);
      UNROLLED for (uint k = 0; k < PACKET; ++k) feed(&rounders[k], limb, before + items[k]);
      if (local_id() == 0) *carry_limb(&carry, limb) = before + total;
    }

    UNROLLED for (uint k = 0; k < PACKET; ++k) items[k] = counts_of(term_nonfinite(x[k]));
    const long counts = scan_items(items, exclusive, &space);
    result_t y[PACKET];
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      const uint flags = nonfinite | flags_of(items[k]);
      y[k] = flags != 0 ? result_from_nonfinite(flags) : rounded(rounders[k], end_limb);
    }
    nonfinite |= flags_of(counts);
    result_store_row(&op, start, end, 0, y);
  }
}
