// The second pass of an exact scan, for chunks whose prefixes fit in 128-bit fixed point. That is nearly
// all real data. It notes which chunks are left for blocks/wide_exact_scan.cl.
#include "blocks/chunk_carry.cl"
#include "blocks/doubt.cl"
#include "blocks/fixed_point.cl"

typedef Fixed Prefix;
INLINE Prefix no_prefix(void) { return no_fixed(); }
INLINE Prefix extend(Prefix a, Prefix b) { return add_fixed(a, b); }
#include "blocks/group_scan.cl"

KERNEL scan_narrow_chunks(OPERAND_PARAMETERS, ulong n, ulong chunk, const global ChunkSum* chunks,
                          ulong initial, const global long* carried, uint lanes, uint lane,
                          global uint* is_wide) {
  const Operands op = OPERANDS;
  local ChunkCarry found;
  local TileScanSpace space;
  if (is_settled(&op)) {
    is_wide[group_id()] = false;
    return;
  }
  find_carry(chunks, chunk, (result_t)initial, (Carried){carried, lanes, lane}, &found);
  const bool narrow = is_narrow(chunks, &found) && can_round(found.lowest, found.ceiling);
  if (local_id() == 0) is_wide[group_id()] = !narrow;

  const uint base = found.lowest < found.ceiling ? found.lowest : UNIT_PLACE;
  Prefix carry = no_prefix();
  for (uint limb = base / 32; limb < END_CARRY_LIMB && 32 * limb < found.ceiling; ++limb) {
    const long value = *carry_limb(&found, limb);
    const int shift = 32 * limb - base;
    carry = extend(carry, shift < 0 ? shifted(value >> -shift, 0) : shifted(value, shift));
  }

  const ulong end = narrow ? chunk_end(group_id(), chunk, n) : 0;
  ulong start = group_id() * chunk;
#if IN_DOUBLES
  if (narrow) start = scan_in_doubles(&op, start, end, n, chunks + group_id(), base, &carry);
#endif
  for (; start < end; start += TILE) {
    term_t x[ITEMS];
    term_load_tile(&op, start, end, x);
    term_prefetch_tile(&op, start + TILE, end);
    Prefix packets[ROWS];
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      packets[row] = fixed_term(x[row * PACKET], base);
      UNROLLED for (uint k = 1; k < PACKET; ++k) {
        packets[row] = extend(packets[row], fixed_term(x[row * PACKET + k], base));
      }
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
