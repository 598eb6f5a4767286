#pragma once
// What an array of bfloat16 is to an expression. As a struct, an element cannot be mistaken for a number.
typedef struct {
  ushort bits;
} bfloat16;

CLTALLY_INLINE float vload_bfloat16(size_t offset, const global bfloat16* array) {
  return as_float((uint)array[offset].bits << 16);
}
