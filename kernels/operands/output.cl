// An array to write. A stride above 1 reaches one lane of each vector.
INLINE global ${name}_t* ${name}_at(const Operands* op, ulong i) { return op->${name}_data + i * ${stride}; }

INLINE void ${name}_store_packet(const Operands* op, ulong i, const ${name}_t* y) {
#if ${aligned}
  union {
    PASTE(${bits}, PACKET) whole;
    ${name}_t items[PACKET];
  } packet;
  UNROLLED for (uint k = 0; k < PACKET; ++k) packet.items[k] = y[k];
  *(global PASTE(${bits}, PACKET)*)${name}_at(op, i) = packet.whole;
#else
  UNROLLED for (uint k = 0; k < PACKET; ++k) *${name}_at(op, i + k) = y[k];
#endif
}

// Stores one of this work-item's packets of the tile at `start`, as far as it lies before `end`.
INLINE void ${name}_store_row(const Operands* op, ulong start, ulong end, uint row, const ${name}_t* y) {
  const ulong first = start + item_offset(0) + row * (GROUP * PACKET);
  if (start + TILE <= end) {
    ${name}_store_packet(op, first, y);
  } else {
    UNROLLED for (uint k = 0; k < PACKET; ++k) {
      if (item_offset(row * PACKET + k) < (uint)(end - start)) *${name}_at(op, first + k) = y[k];
    }
  }
}
