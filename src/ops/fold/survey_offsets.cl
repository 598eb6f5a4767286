// The pass over the offsets that comes first. It checks them, gives each empty segment its result, and
// finds each tile's first segment.
//
// Where the offsets are so many that reading them twice would be slow, it is launched before the tiles only to search,
// and after them to do the rest. The tiles say in word 0 of `firsts` whether they have met any work for it.
#include "faults/fault.cl"

// Offset s, and what it may be.
typedef struct {
  ulong offset;
  ulong low;
  ulong high;
} Bracket;

INLINE Bracket bracket_of(const Operands* op, ulong s, ulong n, ulong segments) {
  const ulong previous = offset_at(op, sub_sat(s, 1ul));
  return (Bracket){offset_at(op, s), s == 0 ? 0 : (s == segments ? n : previous), s == 0 ? 0 : n};
}

INLINE bool is_in_order(Bracket bracket) {
  return bracket.low <= bracket.offset && bracket.offset <= bracket.high;
}

// Whether this work-item's offsets in a whole tile all rise and stay within the input.
INLINE bool are_plain(const Operands* op, ulong start, ulong n) {
  cut_t offsets[ITEMS];
  cut_load_tile(op, start, start + TILE, offsets);
  bool plain = true;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    cut_t previous = offsets[k > 0 ? k - 1 : 0];
    if (k % PACKET == 0) cut_load(op, sub_sat(start + item_offset(k), 1ul), &previous);
    plain &= previous < offsets[k] && ((k + 1) % PACKET != 0 || (ulong)offsets[k] <= n);
  }
  return plain;
}

// `worst` is as Status::bad_block, and zero between calls.
KERNEL survey_offsets(OPERAND_PARAMETERS, ulong n, ulong segments, ulong chunk, ulong tiles, uint is_late,
                      global ulong* firsts, global uint* worst) {
  const Operands op = OPERANDS;
  if (is_late) {
    const bool were_all_seen = firsts[1] == 0 && firsts[tiles + 1] == segments;
    if (were_all_seen && firsts[0] == 0 && offset_at(&op, 0) == 0 && offset_at(&op, segments) == n) return;
  }
  // Search for each tile's first segment.
  for (ulong tile = get_global_id(0); tile <= tiles && firsts != 0 && !is_late; tile += get_global_size(0)) {
    firsts[tile + 1] = segment_of(&op, tile * TILE, 0, segments);
    if (tile == 0) firsts[0] = 0;
  }

  // Look one by one only where an offset may be bad or a segment empty.
  uint bad_block = 0;
  const ulong end = chunk_end(group_id(), chunk, segments + 1);
  for (ulong start = group_id() * chunk; start < end; start += TILE) {
    if (start + TILE <= segments && are_plain(&op, start, n)) continue;
    for (uint k = 0; k < ITEMS && start + item_offset(k) < end; ++k) {
      const ulong s = start + item_offset(k);
      if (!is_in_order(bracket_of(&op, s, n, segments))) bad_block = max(bad_block, bad_block_of(s));
      if (!IS_SCAN && s > 0 && offset_at(&op, s - 1) == offset_at(&op, s)) {
        total_t none;
        total_clear(&none);
        total_deliver(&op, &none, s - 1);
      }
    }
  }
  if (bad_block != 0) atomic_max(worst, bad_block);
}

// Describes the first bad offset, from the block that the survey noted.
KERNEL report_offsets(OPERAND_PARAMETERS, ulong n, ulong segments, global uint* worst, uint kind,
                      const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  if (local_id() != 0) return;
  Fault found = {0, CUT_IS_SIGNED, 0, 0, 0, 0};
  const uint bad_block = *worst;
  if (is_fault(earlier)) found = *earlier;
  for (ulong s = (ulong)~bad_block * FAULT_BLOCK; bad_block != 0 && s <= segments && found.kind == 0; ++s) {
    const Bracket bracket = bracket_of(&op, s, n, segments);
    if (!is_in_order(bracket)) {
      found = (Fault){kind, CUT_IS_SIGNED, s, bracket.offset, bracket.high - bracket.low + 1, bracket.low};
    }
  }
  *fault = found;
  *worst = 0;
}
