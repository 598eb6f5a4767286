// Like operands/store.cl, for structs that are smaller than the vectors they travel in.
INLINE void ${name}_store(const Operands* op, ulong i, ${name}_t y) {
  op->${name}_data[i] = ${name}_decode(y);
}

INLINE void ${name}_store_row(const Operands* op, ulong start, ulong end, uint row, const ${name}_t* y) {
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    const ulong i = start + item_offset(row * PACKET + k);
    if (i < end) ${name}_store(op, i, y[k]);
  }
}
