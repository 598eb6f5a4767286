// Where each bin starts among the first `*present` numbers of the input `bin`, which are sorted.
KERNEL find_offsets(OPERAND_PARAMETERS, ulong bins, const global ulong* present, ulong least_end) {
  const Operands op = OPERANDS;
  for (ulong b = get_global_id(0); b <= bins; b += get_global_size(0)) {
    ulong low = 0;
    for (ulong high = *present; low < high;) {
      const ulong middle = low + (high - low) / 2;
      bin_t found;
      bin_load(&op, middle, &found);
      low = found < b ? middle + 1 : low;
      high = found < b ? high : middle;
    }
    *offsets_at(&op, b) = b == bins ? max(low, least_end) : low;
  }
}
