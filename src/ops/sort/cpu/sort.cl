// A radix sort's pass in which each work-item takes a chunk, with a cursor for each digit.
#include "sort/passes.cl"

INLINE bool load_key(const Operands* op, Pass pass, ulong i, term_t* key) {
  return pass.is_first ? term_load(op, i, key) : moved_keys_load(op, i, key);
}

KERNEL count_digits(PASS_PARAMETERS) {
  Operands op = OPERANDS;
  const Pass pass = pass_to_count(&op, sort, present, varying);
  if (pass.is_idle) return;
  const term_word first = first_telling_bits(&op, pass.length);
  term_word differences = 0;
  // Neighbours count in different copies, so that equal digits do not wait for each other.
  uint copies[4][DIGITS] = {{0}};
  const ulong end = chunk_end(group_id(), sort.chunk, pass.length);
  for (ulong i = group_id() * sort.chunk; i < end; ++i) {
    term_t key;
    if (!load_key(&op, pass, i, &key)) continue;
    ++copies[i % 4][digit_of(key, pass.byte)];
    differences |= telling_bits(key) ^ first;
  }
  note_varying(sort, bytes_in(differences), varying);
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
  if (sort.launch == 0 && group_id() == 0) *present = total;

  const ulong start = group_id() * sort.chunk;
  const ulong end = chunk_end(group_id(), sort.chunk, pass.length);
  for (ulong i = start; i < end; ++i) {
    term_t key;
    if (!load_key(&op, pass, i, &key)) continue;
    const ulong slot = cursors[digit_of(key, pass.byte)]++;
    // The hardware cannot follow so many streams by itself.
    prefetch_line((global uchar*)sorted_keys_at(&op, slot) + PREFETCH_BYTES);
    *sorted_keys_at(&op, slot) = key;
#if WITH_VALUES
    value_t value;
    pass.is_first ? value_load(&op, i, &value) : moved_values_load(&op, i, &value);
    prefetch_line((global uchar*)(op.sorted_values_data + slot) + PREFETCH_BYTES);
    sorted_values_store(&op, slot, value);
#endif
  }
}
