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

// Asks for the tile at `start`, so that memory stays busy while groups compute or wait.
INLINE void ${name}_prefetch_tile(const Operands* op, ulong start, ulong end) {
#if NVIDIA
  const uint step = max(PREFETCH_BYTES / sizeof(${name}_t), 1ul);
  UNROLLED for (uint first = 0; first < TILE; first += GROUP * step) {
    const uint offset = first + local_id() * step;
    if (offset < TILE && start + offset < end) ${name}_prefetch(op, start + offset);
  }
#endif
}

// Item k, for a k that is not a constant: indexing, or a choice that the compiler turns into indexing,
// would move the items out of registers.
INLINE ${name}_t ${name}_item(const ${name}_t* x, uint k) {
  ${name}_t item = 0;
  UNROLLED for (uint other = 0; other < ITEMS; ++other) item |= x[other] & (${name}_t)(-(int)(other == k));
  return item;
}
