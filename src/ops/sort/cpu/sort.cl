// A radix sort's pass in which each work-item takes a chunk, with a cursor for each digit.
#include "sort/passes.cl"

// These two are called with a constant for `is_first`, so that the later passes have loops of their own.
INLINE uint count_chunk(const Operands* op, bool is_first, uint byte, ulong start, ulong end, uint copies[4][DIGITS]) {
  const term_word first = is_first ? first_telling_bits(op, end) : 0;
  term_word differences = 0;
  for (ulong i = start; i < end; ++i) {
    term_t key;
    if (!(is_first ? term_load(op, i, &key) : moved_keys_load(op, i, &key))) continue;
    ++copies[i % 4][digit_of(key, byte)];
    if (is_first) differences |= telling_bits(key) ^ first;
  }
  return bytes_in(differences);
}

INLINE void move_chunk(const Operands* op, bool is_first, uint byte, ulong start, ulong end, Slot* cursors) {
  for (ulong i = start; i < end; ++i) {
    term_t key;
    if (!(is_first ? term_load(op, i, &key) : moved_keys_load(op, i, &key))) continue;
    const ulong slot = cursors[digit_of(key, byte)]++;
    // The hardware cannot follow so many streams by itself.
    prefetch_line((global uchar*)sorted_keys_at(op, slot) + PREFETCH_BYTES);
    *sorted_keys_at(op, slot) = key;
#if WITH_VALUES
    value_t value;
    is_first ? value_load(op, i, &value) : moved_values_load(op, i, &value);
    prefetch_line((global uchar*)(op->sorted_values_data + slot) + PREFETCH_BYTES);
    sorted_values_store(op, slot, value);
#endif
  }
}

KERNEL count_digits(PASS_PARAMETERS) {
  Operands op = OPERANDS;
  const Pass pass = pass_to_count(&op, sort, present, varying);
  if (pass.is_idle) return;
  // Neighbours count in different copies, so that equal digits do not wait for each other.
  uint copies[4][DIGITS] = {{0}};
  const ulong start = group_id() * sort.chunk, end = chunk_end(group_id(), sort.chunk, pass.length);
  if (pass.is_first) {
    note_varying(sort, count_chunk(&op, true, 0, start, end, copies), varying);
  } else {
    count_chunk(&op, false, pass.byte, start, end, copies);
  }
  for (uint digit = 0; digit < DIGITS; ++digit) {
    counts[digit * group_count() + group_id()] =
        copies[0][digit] + copies[1][digit] + copies[2][digit] + copies[3][digit];
  }
}

KERNEL move_by_digit(PASS_PARAMETERS, const global Slot* totals) {
  Operands op = OPERANDS;
  const Pass pass = find_pass(&op, sort, present, *varying);
  if (pass.is_idle) return;
  Slot cursors[DIGITS];
  ulong total = 0;
  for (uint turn = 0; turn < DIGITS; ++turn) {
    const uint digit = turn ^ pass.flip;
    cursors[digit] = total + counts[digit * group_count() + group_id()];
    total += totals[digit];
  }
  if (pass.is_first && group_id() == 0) *present = total;

  const ulong start = group_id() * sort.chunk, end = chunk_end(group_id(), sort.chunk, pass.length);
  if (pass.is_first) {
    move_chunk(&op, true, 0, start, end, cursors);
  } else {
    move_chunk(&op, false, pass.byte, start, end, cursors);
  }
}
