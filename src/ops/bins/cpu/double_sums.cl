// Exact sums for direct.cl, as pairs.cl describes. What ordinary terms do not need is the slot's *rest*, and is
// not touched until some slot needs it. A term leaves at most one residue, so a work-item's are numbered from its
// first position.
#include "bins/pairs.cl"

#define PAIRS (TERM_SIZE == 8)

typedef struct {
  double high;
#if PAIRS
  double low;
#endif
#if MEAN
  long count;
#endif
} Total;

#include "bins/cpu/slots.cl"

typedef struct __attribute__((packed)) {
#if !PAIRS
  double low;
#endif
  uint link;
} Rest;

INLINE global Rest* rests_in(Slots slots) { return (global Rest*)(totals_in(slots) + slots.room); }

INLINE global Rest* open_rest(Slots slots, uint slot) {
  if (UNLIKELY(!slots.head->has_rests)) {
    global uint* words = (global uint*)rests_in(slots);
    for (ulong k = 0; k < slots.room * (sizeof(Rest) / 4); ++k) words[k] = 0;
    slots.head->has_rests = true;
  }
  return rests_in(slots) + slot;
}

typedef double Addend;
INLINE Addend addend_of(term_t x, uint position) { return term_decode(x); }

// Adds a block to the high or the low doubles, and leaves in `x` what they round away. Only the additions
// themselves have to take turns.
INLINE void add_doubles(global double* sums, const uint* numbers, double* x) {
  double before[BLOCK];
#pragma unroll 4
  for (ulong k = 0; k < BLOCK; ++k) {
    global double* sum = sums + (ulong)numbers[k] * (sizeof(Total) / sizeof(double));
    *sum = (before[k] = *sum) + x[k];
  }
  VECTORISED for (ulong k = 0; k < BLOCK; ++k) x[k] = error_of(before[k], x[k], before[k] + x[k]);
}

INLINE void add_block(Slots slots, const uint* numbers, double* x) {
  global Total* totals = totals_in(slots);
#if PAIRS
  double huge[BLOCK];
  VECTORISED for (ulong k = 0; k < BLOCK; ++k) {
    huge[k] = fabs(x[k]) < LARGEST_ADDEND ? 0 : x[k];
    x[k] = fabs(x[k]) < LARGEST_ADDEND ? x[k] : 0;
  }
  add_doubles(&totals->high, numbers, x);
  add_doubles(&totals->low, numbers, x);
  VECTORISED for (ulong k = 0; k < BLOCK; ++k) x[k] += huge[k];
#else
  add_doubles(&totals->high, numbers, x);
#endif
#if MEAN
  for (ulong k = 0; k < BLOCK; ++k) ++totals[numbers[k]].count;
#endif
  // Floats cannot overflow a double, so their high one keeps track of infinities and NaN.
  ulong left = 0;
  VECTORISED for (ulong k = 0; k < BLOCK; ++k) left |= (ulong)(PAIRS ? x[k] != 0 : fabs(x[k]) > 0) << k;
  for (ulong each = left; UNLIKELY(each != 0); each &= each - 1)
    prefetch_line(rests_in(slots) + numbers[first_of(each)]);
  for (; UNLIKELY(left != 0); left &= left - 1) {
    global Rest* rest = open_rest(slots, numbers[first_of(left)]);
    double lost = x[first_of(left)];
#if !PAIRS
    double low = rest->low;
    lost = add_double(&low, lost);
    rest->low = low;
    if (lost == 0) continue;
#endif
    ((global Residue*)slots.residues)[slots.head->residue_end] = residue_of(lost, rest->link);
    rest->link = ++slots.head->residue_end;
  }
}

INLINE bool has_rest(Slots slots, ulong slot) {
  const global Rest* rest = rests_in(slots) + slot;
#if PAIRS
  return rest->link != 0;
#else
  return (rest->link != 0) | (rest->low != 0);
#endif
}

// The high double is NaN if anything is lost.
INLINE Total merged(Total a, Total b) {
  double lost = add_double(&a.high, b.high);
#if PAIRS
  lost = fabs(add_double(&a.low, lost));
  lost += fabs(add_double(&a.low, b.low));
#endif
#if MEAN
  a.count += b.count;
#endif
  a.high = lost == 0 ? a.high : NAN;
  return a;
}

// For a slot without a rest. It has no branches, and is false if it cannot tell.
INLINE bool finish_total(Total total, uint unused, result_t existing, Output output, ulong4 rule, result_t* result) {
#if PAIRS
  double low = total.low;
#else
  double low = 0;
#endif
#if MEAN && (PAIRS || RESULT_SIZE == 8)
  return round_pair(total.high, low, 0, total.count, 0, result) && has_headroom(total.high);
#elif MEAN
  // Rounding to odd needs only the sign of the remainder.
  const double quotient = total.high / (double)total.count;
  const double remainder = fma(-quotient, (double)total.count, total.high);
  *result = total.count == 0 ? EMPTY_MEAN : rounded_pair(quotient, remainder * 0x1p-60);
  return has_headroom(total.high);
#else
  const double lost = add_double(&total.high, result_decode(existing));
  const bool is_exact = PAIRS ? add_double(&low, lost) == 0 : has_headroom(total.high);
  *result = updated(existing, rounded_pair(total.high, PAIRS ? low : lost));
  return is_exact;
#endif
}

// Returns the number of terms, for a mean.
INLINE uint gather_slot(Owners owners, uint slot, Gathered* sum) {
  uint count = 0;
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    const Slots slots = slots_of(owners, owner);
    const Total total = totals_in(slots)[slot];
    const Rest rest = slots.head->has_rests ? rests_in(slots)[slot] : (Rest){0};
    gather_part(sum, total.high);
#if PAIRS
    gather_part(sum, total.low);
#else
    gather_part(sum, rest.low);
#endif
#if MEAN
    count += total.count;
#endif
    gather_residues(sum, slots.residues, rest.link);
  }
  return count;
}

INLINE result_t finish_slot(Owners owners, uint slot, result_t existing) {
  Gathered pair = {0};
  const uint count = gather_slot(owners, slot, &pair);
  result_t result;
  if (round_gathered(&pair, count, existing, &result)) return result;

  long limbs[DOUBLE_LIMBS] = {0};
  Gathered exact = {.limbs = limbs, .used = no_limbs()};
  gather_slot(owners, slot, &exact);
  return round_gathered_limbs(&exact, count, existing);
}
