#pragma once
// The host launches a pass for each byte, but only the device knows which bytes differ between the keys. The first
// launch takes byte 0, the last ones take the other such bytes, and those between are idle.
//
// The first pass reads the inputs `term` and `value`, and the last writes `sorted_keys` and `sorted_values`. Each
// other one writes the `odd` or the `even` arrays, by the number of passes that follow it.
#include "sort/digits.cl"

typedef struct {
  ulong n;
  ulong chunk;
  ulong chunks;
  ulong launch;
  ulong launches;
  // Whether the number of passes must be even.
  ulong are_even;
  ulong descending;
} Sort;

// The first pass leaves absent keys behind, and tells the later ones how many are `present`. `varying` has a bit for
// each byte that needs a pass, and then such a word for each chunk. `of_tiles` has a count for each tile and digit.
#define PASS_PARAMETERS \
  OPERAND_PARAMETERS, Sort sort, global ulong *present, global uint *varying, global Slot *counts, global Slot *of_tiles

// For one work-item of each group of count_digits.
INLINE void note_varying(Sort sort, uint bytes, global uint* varying) {
  if (sort.launch != 0) return;
  varying[1 + group_id()] = bytes;
  if (group_id() == 0) varying[0] = 1;
}

typedef struct {
  bool is_first;
  bool is_idle;
  // Of keys. It is 0 in an idle launch.
  ulong length;
  // The passes that come before and after it.
  uint earlier;
  uint later;
  uint byte;
  uint flip;
} Pass;

#define ROUTE(op, what, later)                                                                     \
  op->moved_##what##_data = later % 2 != 0 ? op->even_##what##_data : op->odd_##what##_data;       \
  if (later != 0) op->sorted_##what##_data = later % 2 != 0 ? op->odd_##what##_data : op->even_##what##_data

// Also points the `moved` inputs at what the pass before wrote, and the `sorted` outputs at what the next reads.
INLINE Pass find_pass(Operands* op, Sort sort, const global ulong* present, uint bytes) {
  bytes %= 1 << sort.launches;
  if (sort.are_even && popcount(bytes) % 2 != 0) bytes |= bytes + 1;
  const uint passes = popcount(bytes);
  const bool is_first = sort.launch == 0;
  const uint later = is_first ? passes - 1 : sort.launches - 1 - sort.launch;
  const bool is_idle = !is_first && later + 1 >= passes;
  const uint earlier = is_idle ? 0 : passes - 1 - later;
  ROLLED for (uint k = 0; k < earlier; ++k) bytes &= bytes - 1;
  const uint byte = lowest_bit(bytes) % TERM_SIZE;
  const bool has_sign = TERM_IS_SIGNED && !TERM_IS_FLOAT && byte == TERM_SIZE - 1;
  const uint flip = (has_sign ? DIGITS / 2 : 0) ^ (sort.descending ? DIGITS - 1 : 0);
  ROUTE(op, keys, later);
#if WITH_VALUES
  ROUTE(op, values, later);
#endif
  return (Pass){is_first, is_idle, is_first ? sort.n : (is_idle ? 0 : *present), earlier, later, byte, flip};
}

INLINE Pass pass_to_count(Operands* op, Sort sort, const global ulong* present, const global uint* varying) {
  return find_pass(op, sort, present, sort.launch == 0 ? 1 : *varying);
}
