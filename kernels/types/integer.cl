// An integer as a term of an exact sum. See types/float.cl.
#define ${NAME}_DIGITS (8 * ${size})
#define ${NAME}_LOWEST UNIT_PLACE
#define ${NAME}_HIGHEST UNIT_PLACE
typedef ${word} ${name}_word;

INLINE bool ${name}_negative(${name}_t x) { return ${is_signed} && x < 0; }
INLINE ${name}_word ${name}_magnitude(${name}_t x) { return abs(x); }
#if ${size} == 8
typedef ${name}_t ${name}_signed;
#else
typedef long ${name}_signed;
#endif
INLINE ${name}_signed ${name}_significand(${name}_t x) { return x; }
INLINE uint ${name}_place(${name}_t x) { return UNIT_PLACE; }
INLINE uint ${name}_nonfinite(${name}_t x) { return 0; }
