// Elements of input `${name}` are compared by rank, an unsigned integer that is greater for better ones,
// so that subnormals count on every device.
typedef ${name}_word Rank;
#define MIDDLE_RANK ((Rank)1 << (8 * sizeof(Rank) - 1))

INLINE Rank rank_of(${name}_t x) {
#if ${NAME}_IS_FLOAT
  const Rank size = ${name}_unsigned(x);
  const Rank rank = ${name}_negative(x) == SEEK_LOWEST ? MIDDLE_RANK + size : MIDDLE_RANK - size - !ZEROS_TIE;
  return size > ${NAME}_INFINITY ? ~(Rank)0 : rank;
#else
  const Rank rank = (Rank)x ^ (${NAME}_IS_SIGNED ? MIDDLE_RANK : 0);
  return SEEK_LOWEST ? ~rank : rank;
#endif
}

#if !ZEROS_TIE
INLINE ${name}_t term_of_rank(Rank rank) {
#if ${NAME}_IS_FLOAT
  if (rank == ~(Rank)0) return ${NAME}_NAN;
  const bool is_high = rank >= MIDDLE_RANK;
  return (is_high ? rank - MIDDLE_RANK : MIDDLE_RANK - 1 - rank) |
         (is_high == SEEK_LOWEST ? ${NAME}_SIGN : 0);
#else
  return (${name}_t)((SEEK_LOWEST ? ~rank : rank) ^ (${NAME}_IS_SIGNED ? MIDDLE_RANK : 0));
#endif
}
#endif
