// Floats travel as their bits, so that no device can flush them and none needs fp64 or fp16.
typedef ${bits} ${name}_t;
#define ${NAME}_SIZE ${size}
#define ${NAME}_IS_FLOAT ${is_float}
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
#elif ${is_struct}
#define ${name}_decode ${type}_decode
#define ${name}_encode ${type}_encode
#else
#define ${name}_decode as_${type}
#define ${name}_encode as_${bits}
#endif
