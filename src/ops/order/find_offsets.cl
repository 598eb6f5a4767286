// Where each bin starts among the first `*present` numbers of the input `bin`, which are sorted.
INLINE bool is_before(const Operands* op, ulong position, ulong b) {
  bin_t found;
  bin_load(op, position, &found);
  return found < b;
}

INLINE ulong start_of(const Operands* op, ulong b, ulong high) {
  ulong low = 0;
  while (low < high) {
    const ulong middle = low + (high - low) / 2;
    const bool is_low = is_before(op, middle, b);
    low = is_low ? middle + 1 : low;
    high = is_low ? high : middle;
  }
  return low;
}

KERNEL find_offsets(OPERAND_PARAMETERS, ulong bins, const global ulong* present, ulong least_end) {
  const Operands op = OPERANDS;
  const ulong n = *present;
#if GROUP == 1
  // A core searches only for its first bin, and walks on from there.
  const ulong chunk = bins / group_count() + 1;
  ulong start = start_of(&op, group_id() * chunk, n);
  for (ulong b = group_id() * chunk; b < chunk_end(group_id(), chunk, bins + 1); ++b) {
    while (start < n && is_before(&op, start, b)) ++start;
    *offsets_at(&op, b) = b == bins ? max(start, least_end) : start;
  }
#else
  for (ulong b = get_global_id(0); b <= bins; b += get_global_size(0)) {
    const ulong start = start_of(&op, b, n);
    *offsets_at(&op, b) = b == bins ? max(start, least_end) : start;
  }
#endif
}
