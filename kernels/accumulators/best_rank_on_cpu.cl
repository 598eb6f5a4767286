// How a CPU finds the best rank among some elements of the input `${name}`. See types/rank.cl.
#include "cpu/prefetch.cl"

#define RANKED_BLOCK (2048 / ${NAME}_SIZE)

// Of a NaN, or of an integer at its type's limit.
INLINE bool is_best_of_all(Rank rank) {
#if ${NAME}_IS_FLOAT
  return rank == ~(Rank)0;
#else
  const Rank lowest = (Rank)${NAME}_IS_SIGNED << (${NAME}_DIGITS - 1);
  return rank == rank_of(SEEK_LOWEST ? lowest : ~lowest);
#endif
}

#if ${NAME}_SIZE == 8
typedef long SignedBits;
#elif ${NAME}_SIZE == 4
typedef int SignedBits;
#else
typedef short SignedBits;
#endif

// For at least one element, and up to RANKED_BLOCK.
INLINE Rank best_rank_among(const Operands* op, ulong i, ulong end) {
#if ${NAME}_IS_ARRAY
  // Comparing the bits as they are takes fewer instructions, and narrower ones, than ranking each element.
  ${name}_t least = op->${name}_data[i], greatest = least;
  SignedBits least_signed = least, greatest_signed = least;
  const uint count = end - i;
  if (count == RANKED_BLOCK) PREFETCH_RUN(${name}, i + AHEAD_BYTES / ${NAME}_SIZE, RANKED_BLOCK);
  _Pragma("clang loop vectorize_width(64 / ${NAME}_SIZE) interleave_count(2)") for (uint k = 0; k < count; ++k) {
    const ${name}_t x = op->${name}_data[i + k];
    least = min(least, x);
    greatest = max(greatest, x);
    least_signed = min(least_signed, (SignedBits)x);
    greatest_signed = max(greatest_signed, (SignedBits)x);
  }
  if (!${NAME}_IS_FLOAT) return rank_of(SEEK_LOWEST ? least : greatest);
  // Both ends of the floats' order are among these, and so is any NaN.
  return max(rank_of(greatest), max(rank_of(least_signed), rank_of(greatest_signed)));
#else
  Rank best = 0;
  for (; i < end; ++i) {
    ${name}_t x;
    const Rank rank = ${name}_load(op, i, &x) ? rank_of(x) : 0;
    best = rank > best ? rank : best;
  }
  return best;
#endif
}
