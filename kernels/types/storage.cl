// Floats travel as their bits, so that no device can flush them and none needs fp64 or fp16.
typedef ${bits} ${name}_t;
#define ${NAME}_SIZE ${size}
#define ${NAME}_IS_FLOAT ${is_float}
#define ${NAME}_IS_HALF ${is_half}
#define ${NAME}_IS_BFLOAT16 ${is_bfloat16}
#define ${NAME}_IS_SIGNED ${is_signed}
#define ${NAME}_IS_STRUCT ${is_struct}

// Between that form and the one that expressions see.
#if ${is_half}
INLINE float${lanes} ${name}_decode(${name}_t x) { return vload_half${lanes}(0, (const half*)&x); }
INLINE ${name}_t ${name}_encode(float${lanes} value) {
  ${name}_t x;
  vstore_half${lanes}_rte(value, 0, (half*)&x);
  return x;
}
#elif ${is_bfloat16}
INLINE float${lanes} ${name}_decode(${name}_t x) { return as_float${lanes}(convert_uint${lanes}(x) << 16); }
INLINE ${name}_t ${name}_encode(float${lanes} value) {
  const uint${lanes} bits = as_uint${lanes}(value);
  const uint${lanes} rounded = (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
  return convert_ushort${lanes}(select(rounded, (uint${lanes})0x7fc0u, isnan(value)));
}
#elif ${is_struct}
#define ${name}_decode ${type}_decode
#define ${name}_encode ${type}_encode
#else
#define ${name}_decode as_${type}
#define ${name}_encode as_${bits}
#endif
