#pragma once
#include "sort/passes.cl"

// A condition would cost each atomic a branch. So the absent keys are counted as 0, and then taken off.
INLINE void count_keys(const term_t* keys, uint present, uint byte, local uint* counters) {
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    atomic_inc(&counters[digit_of(KEYS_MAY_BE_ABSENT && !has_bit(present, k) ? 0 : keys[k], byte)]);
  }
  if (popcount(present) != ITEMS) atomic_sub(&counters[digit_of(0, byte)], ITEMS - popcount(present));
}

// A look-back needs only the totals, so all bytes are counted at once, and its words start as zeros. Elsewhere each
// pass counts its own byte, and leaves how often each digit occurs in the chunk before each tile.
#define COUNTED_BYTES (NVIDIA ? TERM_SIZE : 1)

KERNEL count_digits(PASS_PARAMETERS) {
  Operands op = OPERANDS;
  const Pass pass = pass_to_count(&op, sort, present, varying);
  local uint counters[COUNTED_BYTES * DIGITS];
  local uint bytes;
  for (uint k = local_id(); k < COUNTED_BYTES * DIGITS; k += GROUP) counters[k] = 0;
  if (local_id() == 0) bytes = 0;

  const term_word first = first_telling_bits(&op, sort.n);
  term_word differences = 0;
  const Tiles tiles = tiles_of_group(!NVIDIA, sort.chunk, pass.is_idle ? 0 : sort.n);
  local_barrier();
  for (ulong start = tiles.first; start < tiles.end; start += tiles.step) {
    term_t keys[ITEMS];
    const ulong end = max(start, pass.length);
    const uint loaded = NVIDIA || pass.is_first ? term_load_tile(&op, start, end, keys)
                                                : moved_keys_load_tile(&op, start, end, keys);
    if (!NVIDIA) local_barrier();
    for (uint digit = local_id(); digit < DIGITS; digit += GROUP) {
      of_tiles[start / TILE * DIGITS + digit] = NVIDIA ? 0 : counters[digit];
    }
    if (!NVIDIA) local_barrier();
    ROLLED for (uint k = 0; k < COUNTED_BYTES; ++k) count_keys(keys, loaded, pass.byte + k, counters + k * DIGITS);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) differences |= has_bit(loaded, k) ? telling_bits(keys[k]) ^ first : 0;
  }
  if (differences != 0) atomic_or(&bytes, bytes_in(differences));
  local_barrier();
  for (uint k = local_id(); k < COUNTED_BYTES * DIGITS; k += GROUP) counts[k * group_count() + group_id()] = counters[k];
  if (local_id() == 0) note_varying(sort, bytes, varying);
}
