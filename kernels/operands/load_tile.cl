// This work-item's items of the tile at `start`, and a bit for each that is present and before `end`.
INLINE uint ${name}_load_tile(const Operands* op, ulong start, ulong end, ${name}_t* x) {
  const ulong first = start + item_offset(0);
  uint present = 0;
  if (start + TILE <= end) {
    UNROLLED for (uint k = 0; k < ITEMS; k += PACKET) {
      present |= ${name}_load_packet(op, first + k * GROUP, x + k) << k;
    }
  } else {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      x[k] = 0;
      if (item_offset(k) < (uint)(end - start)) {
        present |= (uint)${name}_load(op, first + (k / PACKET * (GROUP * PACKET) + k % PACKET), x + k) << k;
      }
    }
  }
  return present;
}
