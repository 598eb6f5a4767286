// Sums of integers that cannot wrap, in SUM_SIZE bytes of two's complement. The result is a float, or an
// integer that must fit. A term may be a pair of words, the lower first.
#define WORDS (SUM_SIZE / 8)

typedef struct {
  ulong words[WORDS];
} ${name}_t;

INLINE void ${name}_clear(${name}_t* sum) { *sum = (${name}_t){{0}}; }
INLINE term_t ${name}_neutral(void) { return 0; }

INLINE void ${name}_merge(${name}_t* sum, const ${name}_t* later) {
  ulong carry = 0;
  UNROLLED for (uint w = 0; w < WORDS; ++w) {
    const ulong both = sum->words[w] + later->words[w];
    sum->words[w] = both + carry;
    carry = (both < later->words[w]) | (sum->words[w] < carry);
  }
}

INLINE ulong sign_of(ulong word, bool is_signed) { return is_signed ? (long)word >> 63 : 0; }

// Adds low + high * 2^64.
INLINE void ${name}_add_words(${name}_t* sum, ulong low, ulong high) {
  ${name}_t term;
  UNROLLED for (uint w = 0; w < WORDS; ++w) {
    term.words[w] = w == 0 ? low : (w == 1 ? high : sign_of(high, TERM_IS_SIGNED));
  }
  ${name}_merge(sum, &term);
}

INLINE void ${name}_add(${name}_t* sum, term_t x, bool present, ulong position) {
#if WORDS == 3
  ${name}_add_words(sum, x.s0, x.s1);
#else
  ${name}_add_words(sum, x, sign_of(x, TERM_IS_SIGNED));
#endif
}

INLINE void ${name}_add_result(${name}_t* sum, result_t y) {
  ${name}_add_words(sum, y, sign_of(y, RESULT_IS_SIGNED));
}

INLINE void ${name}_add_limb(${name}_t* sum, uint limb, long value) {
  const uint k = limb - UNIT_PLACE / 32;
  ${name}_add_words(sum, k < 2 ? (ulong)value << 32 * k : 0, k == 0 ? value >> 63 : (k == 1 ? value >> 32 : value));
}

#if UNROUNDED
// See accumulators/unrounded.cl.
INLINE bool ${name}_is_exact(const ${name}_t* sum) { return true; }
INLINE uint ${name}_nonfinite(const ${name}_t* sum) { return 0; }

INLINE long ${name}_digit(const ${name}_t* sum, uint limb) {
  const uint k = limb - UNIT_PLACE / 32;
  const ulong word = k < 2 ? sum->words[0] : sum->words[1];
  return k == 3 ? (long)word >> 32 : (k < 3 ? (uint)(word >> k % 2 * 32) : 0);
}
#elif RESULT_IS_FLOAT
INLINE bool ${name}_result(const ${name}_t* sum, result_t* y) {
  const bool negative = (long)sum->words[WORDS - 1] < 0;
  ${name}_t size;
  UNROLLED for (uint w = 0; w < WORDS; ++w) size.words[w] = negative ? ~sum->words[w] : sum->words[w];
  ${name}_add_words(&size, negative, 0);
  ulong upper = size.words[0], next = 0, rest = 0;
  uint top = 63;
  UNROLLED for (uint w = 1; w < WORDS; ++w) {
    if (size.words[w] == 0) continue;
    upper = size.words[w];
    next = size.words[w - 1];
    rest = w == 2 ? size.words[0] : 0;
    top = 64 * w + 63;
  }
  const uint zeros = clz(upper);
  const ulong leading = upper << zeros | next >> 1 >> ~zeros | ((next << zeros | rest) != 0);
  *y = upper == 0 ? 0 : result_round(negative, leading, UNIT_PLACE + top - zeros);
  return true;
}
#else
INLINE bool ${name}_result(const ${name}_t* sum, result_t* y) {
  *y = sum->words[0];
  bool fits = true;
  UNROLLED for (uint w = 1; w < WORDS; ++w) fits &= sum->words[w] == sign_of(*y, RESULT_IS_SIGNED);
  return fits;
}
#endif

#if ON_CPU && WORDS == 2
#define ${NAME}_ADDS_RUNS

// The halves of the terms are summed apart, which vectorises.
INLINE void ${name}_add_run(const Operands* op, ${name}_t* sum, ulong i, ulong end, ulong position) {
  while (i < end) {
    ulong lows = 0;
    long highs = 0;
    prefetch_block(op, i, VECTOR_BLOCK);
    for (const ulong stop = min(i + VECTOR_BLOCK, end); i < stop; ++i) {
      term_t x;
      term_load(op, i, &x);
      lows += (uint)x;
      highs += TERM_IS_SIGNED ? (long)x >> 32 : (ulong)x >> 32;
    }
    ${name}_add_words(sum, lows, 0);
    ${name}_add_words(sum, (ulong)highs << 32, highs >> 32);
  }
}
#endif
