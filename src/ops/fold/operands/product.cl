// The products of two inputs, in a type that holds them without rounding.
#if ${NAME}_IS_FLOAT && ${NAME}_SIZE == 8 && KEEPS_SUBNORMALS
INLINE double ${name}_widened(${name}_source_t x) { return ${name}_source_decode(x); }
#elif ${NAME}_IS_FLOAT && ${NAME}_SIZE == 8
// A device may flush a subnormal float as it converts it.
INLINE double ${name}_widened(${name}_source_t bits) {
  const uint x = (uint)bits << (32 - 8 * ${NAME}_SOURCE_SIZE);
  const uint size = x & 0x7fffffff;
  const double subnormal = (x == size ? 0x1p-149 : -0x1p-149) * (int)size;
  return size < 0x800000 ? subnormal : (double)as_float(x);
}
#elif ${NAME}_IS_FLOAT
#define ${name}_widened ${name}_source_decode
#else
INLINE ulong ${name}_widened(${name}_source_t x) { return x; }
#endif

INLINE ${name}_t ${name}_of(bool present, ${name}_source_t a, ${name}_source_t b) {
  return present ? ${name}_encode(${name}_widened(a) * ${name}_widened(b)) : 0;
}

INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t a, b;
  const bool present = ${name}_source_load(op, i, &a) & ${name}_other1_load(op, i, &b);
  *y = ${name}_of(present, a, b);
  return present;
}

INLINE uint ${name}_load_packet(const Operands* op, ulong i, ${name}_t* y) {
  ${name}_source_t a[PACKET], b[PACKET];
  const uint present = ${name}_source_load_packet(op, i, a) & ${name}_other1_load_packet(op, i, b);
  UNROLLED for (uint k = 0; k < PACKET; ++k) y[k] = ${name}_of(has_bit(present, k), a[k], b[k]);
  return present;
}

INLINE ulong ${name}_id(const Operands* op, ulong i) { return 0; }
INLINE void ${name}_prefetch(const Operands* op, ulong i) {}
