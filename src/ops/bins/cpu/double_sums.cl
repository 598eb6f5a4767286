// Exact sums for blocks.cl, as pairs.cl describes. What ordinary terms do not need is the slot's *rest*, and is
// not touched until some slot needs it. A term leaves at most one residue, so the residues of a chunk or a bucket
// are numbered from its first term's number.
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

// The rests are two arrays: of the lists of residues, and of the low doubles if those are not in the totals.
INLINE global ulong* lists_in(Slots slots) { return (global ulong*)(totals_in(slots) + slots.room); }
INLINE global double* lows_in(Slots slots) { return (global double*)(lists_in(slots) + slots.room); }

INLINE void clear_rests(Slots slots, Picked picked) {
  for (ulong k = 0; k < (slots.head->has_rests ? picked.count : 0); ++k) {
    lists_in(slots)[picked_slot(picked, k)] = 0;
    if (!PAIRS) lows_in(slots)[picked_slot(picked, k)] = 0;
  }
}

// Adds a block to the high or the low doubles, which lie `stride` apart, and leaves in `x` what they round away. Only
// the additions themselves have to take turns. Returns whether anything is left.
INLINE bool add_doubles(global double* sums, uint stride, const uint* numbers, double* x, ulong count) {
  double before[BLOCK];
#pragma unroll 4
  for (ulong k = 0; k < count; ++k) {
    global double* sum = sums + (ulong)numbers[k] * stride;
    *sum = (before[k] = *sum) + x[k];
  }
  ulong bits = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    const double error = error_of(before[k], x[k], before[k] + x[k]);
    // Floats cannot overflow a double, so their high one keeps track of infinities and NaN.
    x[k] = PAIRS || fabs(error) > 0 ? error : 0;
    bits |= as_ulong(x[k]);
  }
  return bits << 1 != 0;
}

INLINE void add_block(Slots slots, const Block* block, ulong count) {
  global Total* totals = totals_in(slots);
#if MEAN
  for (ulong k = 0; k < count; ++k) ++totals[block->bins[k]].count;
#endif
  double x[BLOCK];
  ulong has_huge = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    const bool fits = !PAIRS || fabs((double)term_decode(block->x[k])) < LARGEST_ADDEND;
    x[k] = fits ? term_decode(block->x[k]) : 0;
    has_huge |= !fits;
  }
  const uint stride = sizeof(Total) / sizeof(double);
  bool loses = add_doubles(&totals->high, stride, block->bins, x, count);
#if PAIRS
  loses = loses && add_doubles(&totals->low, stride, block->bins, x, count);
#endif
  if (!UNLIKELY(loses || has_huge)) return;

  slots.head->has_rests = true;
  if (!slots.head->has_cleared_rests) clear_rests(slots, (Picked){.count = slots.room});
  slots.head->has_cleared_rests = true;
#if !PAIRS
  // A zero may go to any slot, and the first ones stay in the cache.
  uint numbers[BLOCK];
  OVER_BLOCK for (ulong k = 0; k < count; ++k) numbers[k] = x[k] != 0 ? block->bins[k] : k;
  prefetch_slots(slots, lows_in(slots), sizeof(double), numbers, count);
  if (!add_doubles(lows_in(slots), 1, numbers, x, count)) return;
#endif
  ulong left = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    if (PAIRS) x[k] = fabs((double)term_decode(block->x[k])) < LARGEST_ADDEND ? x[k] : term_decode(block->x[k]);
    left |= (ulong)(x[k] != 0) << k;
  }
  uint end = slots.head->residue_end;
  for (; left != 0; left &= left - 1) {
    global ulong* list = lists_in(slots) + block->bins[first_of(left)];
    const ulong before = *list;
    ((global Residue*)slots.residues)[end] = residue_of(x[first_of(left)], before);
    *list = upsample(max((uint)(before >> 32), size_of_residue(x[first_of(left)])), ++end);
  }
  slots.head->residue_end = end;
}

// For a slot without a rest. It has no branches, and is false if it cannot tell.
INLINE bool finish_total(Total total, result_t existing, result_t* result) {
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

typedef struct {
  double high;
  double low;
  ulong list;
  uint count;
} Contents;

INLINE Contents contents_of(Slots slots, bool has_rests, ulong slot) {
  const Total total = totals_in(slots)[slot];
  Contents contents = {.high = total.high, .list = has_rests ? lists_in(slots)[slot] : 0};
#if PAIRS
  contents.low = total.low;
#else
  if (has_rests) contents.low = lows_in(slots)[slot];
#endif
#if MEAN
  contents.count = total.count;
#endif
  return contents;
}

// All but the residues. Returns their list, and adds to the `count` of a mean.
INLINE ulong gather_slot(Slots slots, bool has_rests, ulong slot, Gathered* sum, uint* count) {
  const Contents contents = contents_of(slots, has_rests, slot);
  gather_part(sum, contents.high);
  if (PAIRS || has_rests) gather_part(sum, contents.low);
  if (MEAN) *count += contents.count;
  return contents.list;
}

// A sum that is narrower than a double is rounded to odd first. That needs only the side on which it lies of the
// nearest double, so one rounding does where round_gathered() compares two.
INLINE bool finish_pair(Gathered sum, uint count, result_t existing, result_t* result) {
  if (MEAN || RESULT_SIZE == 8) return round_gathered(&sum, count, existing, result);
  gather_part(&sum, result_decode(existing));
  *result = updated(existing, rounded_pair(sum.high, sum.low));
  const double side = error_of(sum.high, sum.low, sum.high + sum.low);
  return has_headroom(sum.high) & (2 * sum.bound <= fabs(side));
}

typedef struct __attribute__((aligned(64))) {
  double high[BLOCK];
  double low[BLOCK];
  double bound[BLOCK];
  uint counts[BLOCK];
} Pairs;

// With a bound in place of the residues.
INLINE void gather_pairs(Slots slots, bool has_rests, Picked picked, Pairs* pairs) {
  OVER_BLOCK for (ulong k = 0; k < picked.count; ++k) {
    Gathered sum = {pairs->high[k], pairs->low[k], pairs->bound[k]};
    const ulong list = gather_slot(slots, has_rests, picked_slot(picked, k), &sum, pairs->counts + k);
    pairs->high[k] = sum.high;
    pairs->low[k] = sum.low;
    pairs->bound[k] = sum.bound + bound_of_residues(list);
  }
}

// Returns a bit for each result that is in doubt.
INLINE ulong finish_pairs(Owners owners, Picked picked, const result_t* existing, result_t* results) {
  Pairs pairs = {0};
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    const Slots slots = slots_of(owners, owner);
    // A masked load is very slow in a page that has never been touched.
    slots.head->has_rests ? gather_pairs(slots, true, picked, &pairs) : gather_pairs(slots, false, picked, &pairs);
  }
  ulong left = 0;
  OVER_BLOCK for (ulong k = 0; k < picked.count; ++k) {
    const Gathered sum = {pairs.high[k], pairs.low[k], pairs.bound[k]};
    result_t result = 0;
    left |= (ulong)!finish_pair(sum, pairs.counts[k], existing[k], &result) << k;
    results[k] = result;
  }
  return left;
}

INLINE result_t finish_in_limbs(Owners owners, ulong slot, result_t existing) {
  long limbs[DOUBLE_LIMBS] = {0};
  Gathered exact = {.limbs = limbs, .used = no_limbs()};
  uint count = 0;
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    const Slots slots = slots_of(owners, owner);
    const ulong list = gather_slot(slots, slots.head->has_rests, slot, &exact, &count);
    gather_residues(&exact, slots.residues, list);
  }
  return round_gathered_limbs(&exact, count, existing);
}

INLINE void finish_totals(Owners owners, Picked picked, const result_t* existing, Output output, ulong4 rule,
                          result_t* results) {
  ulong left = 0;
  if (owners.count > 1) {
    left = finish_pairs(owners, picked, existing, results);
  } else if (!owners.slots.head->has_rests) {
    Total listed[BLOCK];
    if (picked.is_listed) {
      OVER_PICKED(picked, listed[k] = totals_in(owners.slots)[slot])
    }
    OVER_BLOCK for (ulong k = 0; k < picked.count; ++k) {
      const Total total = picked.is_listed ? listed[k] : totals_in(owners.slots)[picked.first + k];
      left |= (ulong)!finish_total(total, existing[k], results + k) << k;
    }
  } else {
    OVER_BLOCK for (ulong k = 0; k < picked.count; ++k) {
      const Contents contents = contents_of(owners.slots, true, picked_slot(picked, k));
      const Gathered sum = {contents.high, contents.low, bound_of_residues(contents.list)};
      result_t result = 0;
      left |= (ulong)!finish_pair(sum, contents.count, existing[k], &result) << k;
      results[k] = result;
    }
  }
  for (; UNLIKELY(left != 0); left &= left - 1) {
    const uint k = first_of(left);
    results[k] = finish_in_limbs(owners, picked_slot(picked, k), existing[k]);
  }
}
