// A radix sort's pass in which each work-item takes a chunk, with a cursor for each digit.
#include "sort/digits.cl"

KERNEL count_digits(OPERAND_PARAMETERS, ulong n, const global ulong* remaining, uint byte,
                    ulong chunk, global Slot* counts) {
  const Operands op = OPERANDS;
  // Neighbours count in different copies, so that equal digits do not wait for each other.
  uint copies[4][DIGITS] = {{0}};
  const ulong end = chunk_end(group_id(), chunk, length_of_pass(n, remaining));
  for (ulong i = group_id() * chunk; i < end; ++i) {
    term_t key;
    if (term_load(&op, i, &key)) ++copies[i % 4][digit_of(key, byte)];
  }
  for (uint digit = 0; digit < DIGITS; ++digit) {
    counts[digit * group_count() + group_id()] =
        copies[0][digit] + copies[1][digit] + copies[2][digit] + copies[3][digit];
  }
}

KERNEL move_by_digit(OPERAND_PARAMETERS, ulong n, const global ulong* remaining, uint byte, uint flip,
                     ulong chunk, const global Slot* counts, const global Slot* totals, global ulong* moved) {
  const Operands op = OPERANDS;
  Slot cursors[DIGITS];
  ulong total = 0;
  for (uint turn = 0; turn < DIGITS; ++turn) {
    const uint digit = turn ^ flip;
    cursors[digit] = total + counts[digit * group_count() + group_id()];
    total += totals[digit];
  }
  if (moved != 0 && group_id() == 0) *moved = total;

  const ulong start = group_id() * chunk;
  const ulong end = chunk_end(group_id(), chunk, length_of_pass(n, remaining));
  for (ulong i = start; i < end; ++i) {
    term_t key;
    if (!term_load(&op, i, &key)) continue;
    const ulong slot = cursors[digit_of(key, byte)]++;
    // The hardware cannot follow so many streams by itself.
    prefetch_line((global uchar*)sorted_keys_at(&op, slot) + PREFETCH_BYTES);
    *sorted_keys_at(&op, slot) = key;
#if WITH_VALUES
    value_t value;
    value_load(&op, i, &value);
    prefetch_line((global uchar*)(op.sorted_values_data + slot) + PREFETCH_BYTES);
    sorted_values_store(&op, slot, value);
#endif
  }
}
