// A finite float is +-magnitude * 2^(place - UNIT_PLACE). Infinities and NaN have place HIGHEST + 1.
#define ${NAME}_DIGITS ${digits}
#define ${NAME}_MAX_EXPONENT ((1 << (8 * ${size} - ${digits})) - 1)
#define ${NAME}_LOWEST (UNIT_PLACE + 2 - ${NAME}_MAX_EXPONENT / 2 - ${digits})
#define ${NAME}_HIGHEST (${NAME}_LOWEST + ${NAME}_MAX_EXPONENT - 2)
typedef ${word} ${name}_word;
#define ${NAME}_SIGN ((${name}_word)1 << (8 * ${size} - 1))
#define ${NAME}_INFINITY ((${name}_word)${NAME}_MAX_EXPONENT << (${digits} - 1))
#define ${NAME}_NAN (${NAME}_INFINITY | (${name}_word)1 << (${digits} - 2))

INLINE bool ${name}_negative(${name}_t x) { return x >= ${NAME}_SIGN; }
INLINE ${name}_word ${name}_unsigned(${name}_t x) { return x & ~${NAME}_SIGN; }

// The exponent field less one, where subnormals share the step of the smallest normals.
INLINE uint ${name}_step(${name}_t x) { return max((uint)(${name}_unsigned(x) >> (${digits} - 1)), 1u) - 1; }
INLINE uint ${name}_place(${name}_t x) { return ${name}_step(x) + ${NAME}_LOWEST; }

INLINE ${name}_word ${name}_magnitude(${name}_t x) {
  return ${name}_unsigned(x) - ((${name}_word)${name}_step(x) << (${digits} - 1));
}

#if ${size} == 8
typedef long ${name}_signed;
#else
typedef int ${name}_signed;
#endif

INLINE ${name}_signed ${name}_significand(${name}_t x) {
  const ${name}_signed magnitude = ${name}_magnitude(x);
  return ${name}_negative(x) ? -magnitude : magnitude;
}

INLINE uint ${name}_nonfinite(${name}_t x) {
  if (${name}_unsigned(x) < ${NAME}_INFINITY) return 0;
  if (${name}_unsigned(x) > ${NAME}_INFINITY) return PLUS_INFINITY | MINUS_INFINITY;
  return ${name}_negative(x) ? MINUS_INFINITY : PLUS_INFINITY;
}

INLINE ${name}_t ${name}_from_nonfinite(uint flags) {
  if (flags == (PLUS_INFINITY | MINUS_INFINITY)) return ${NAME}_NAN;
  return ${NAME}_INFINITY | (flags == MINUS_INFINITY ? ${NAME}_SIGN : 0);
}

// Rounds to nearest-even. The top bit of `leading` is set and has `top_place`. Its bottom bit is also set
// if any bit below it is.
INLINE ${name}_t ${name}_round(bool negative, ulong leading, int top_place) {
  const int place = top_place - (${digits} - 1);
  if (UNLIKELY(place < ${NAME}_LOWEST)) {
    const int shift = min(${NAME}_LOWEST - place, 63);
    leading = leading >> shift | (leading << (64 - shift) != 0);
  }
  const ${name}_word kept = (${name}_word)(leading >> (64 - ${digits}));
  const bool up = (leading << ${digits} | (kept & 1)) > 1ul << 63;
  // A significand that rounds up to a power of two carries into the exponent.
  const ${name}_word bits = ((${name}_word)max(place - ${NAME}_LOWEST, 0) << (${digits} - 1)) + kept + up;
  return (place > ${NAME}_HIGHEST ? ${NAME}_INFINITY : bits) | (negative ? ${NAME}_SIGN : 0);
}
