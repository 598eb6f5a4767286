// Exact sums of any terms, in a row of limbs. Only the limbs in use are ever touched.
#include "blocks/rounder.cl"
#include "fold/range.cl"

// A term's three digits may reach one limb further than the sum can.
typedef struct {
  long limbs[LIMBS + 1];
  LimbRange used;
  uint nonfinite;
  // Since the limbs were last carried.
  uint additions;
} Total;

#define MAX_ADDITIONS (1u << 29)

INLINE void start_total(Total* total) {
  total->used = no_limbs();
  total->nonfinite = 0;
  total->additions = 0;
}

INLINE void add_to_limb(Total* total, uint limb, long value) {
  if (value == 0) return;
  if (total->used.end == 0) total->used = (LimbRange){limb, limb};
  while (total->used.first > limb) total->limbs[--total->used.first - FIRST_LIMB] = 0;
  while (total->used.end <= limb) total->limbs[total->used.end++ - FIRST_LIMB] = 0;
  total->limbs[limb - FIRST_LIMB] += value;
}

INLINE void count_additions(Total* total, uint additions) {
  total->additions += additions;
  if (!UNLIKELY(total->additions >= MAX_ADDITIONS)) return;
  for (uint limb = total->used.first; limb < min(total->used.end, (uint)FIRST_LIMB + LIMBS); ++limb) {
    const long value = total->limbs[limb - FIRST_LIMB];
    total->limbs[limb - FIRST_LIMB] = (int)value;
    add_to_limb(total, limb + 1, (value - (int)value) >> 32);
  }
  total->additions = 1;
}

INLINE void append_term(Total* total, term_t x, bool present, uint base) {
  total->nonfinite |= term_nonfinite(x);
  if (total->nonfinite != 0) return;
  const Digits cut = digits_of_term(x);
  UNROLLED for (uint d = 0; d < 3; ++d) add_to_limb(total, cut.limb + d, cut.digits[d]);
  count_additions(total, 1);
}

INLINE void append_total(Total* total, const global Total* later) {
  total->nonfinite |= later->nonfinite;
  for (uint limb = later->used.first; limb < later->used.end; ++limb) {
    add_to_limb(total, limb, later->limbs[limb - FIRST_LIMB]);
  }
  count_additions(total, later->additions);
}

INLINE void save_total(const Total* total, global Total* saved) {
  for (uint limb = total->used.first; limb < total->used.end; ++limb) {
    saved->limbs[limb - FIRST_LIMB] = total->limbs[limb - FIRST_LIMB];
  }
  saved->used = total->used;
  saved->nonfinite = total->nonfinite;
  saved->additions = total->additions;
}

INLINE result_t current_result(const Total* total, uint base) {
  if (total->nonfinite != 0) return result_from_nonfinite(total->nonfinite);
  Rounder rounder = start_rounding();
  for (uint limb = total->used.first; limb < total->used.end; ++limb) {
    feed(&rounder, limb, total->limbs[limb - FIRST_LIMB]);
  }
  return rounded(rounder, total->used.end);
}
