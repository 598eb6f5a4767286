// Each work-item gathers the values that fall on one pixel at a time, so nothing is shared.
// WINDOW, STRIDE, PADDING and DILATION each list three axes; the sizes of the image are arguments.
#include "bins/output.cl"
#if RESULT_IS_FLOAT
#include "exact/fixed_point.cl"
#include "exact/rounder.cl"
#include "exact/sizes.cl"
#else
#include "exact/integer_total.cl"
#endif

#if LONG_INPUT
typedef ulong Position;
#else
typedef uint Position;
#endif

typedef struct {
  Position image;
  Position at[3];
  // How many windows each axis has.
  Position counts[3];
} Pixel;

// What the window offset numbered `offset` puts on the pixel; 0 if no window has that offset there.
INLINE term_t term_at(const Operands* op, const Pixel* pixel, uint offset) {
  const Position window[3] = {WINDOW};
  const Position stride[3] = {STRIDE};
  const Position padding[3] = {PADDING};
  const Position dilation[3] = {DILATION};
  const Position along[3] = {offset / (window[1] * window[2]), offset / window[2] % window[1],
                             offset % window[2]};
  Position number = BY_OFFSET ? pixel->image * OFFSETS + offset : pixel->image;
  bool exists = true;
  UNROLLED for (uint axis = 0; axis < 3; ++axis) {
    // A start before the padding wraps round to beyond every window.
    const Position start = pixel->at[axis] + padding[axis] - along[axis] * dilation[axis];
    exists &= start % stride[axis] == 0 && start / stride[axis] < pixel->counts[axis];
    number = number * pixel->counts[axis] + start / stride[axis];
  }
  term_t x = 0;
  if (exists) term_load(op, BY_OFFSET ? number : number * OFFSETS + offset, &x);
  return x;
}

// A small window's terms are read once, into registers.
#define KEEPS_TERMS (OFFSETS <= 32)
#if KEEPS_TERMS
#define FOR_EACH_OFFSET(k) UNROLLED for (uint k = 0; k < OFFSETS; ++k)
#define TERM(k) kept[k]
#else
#define FOR_EACH_OFFSET(k) for (uint k = 0; k < OFFSETS; ++k)
#define TERM(k) term_at(op, pixel, k)
#endif

#if RESULT_IS_FLOAT
// For terms of any range: one pass over them for each limb.
INLINE result_t sum_by_limbs(const Operands* op, const Pixel* pixel, result_t existing) {
  const Digits added = digits_of_result(existing);
  LimbRange range = no_limbs();
  include_digits(&range, added);
  uint nonfinite = result_nonfinite(existing);
  ROLLED for (uint k = 0; k < OFFSETS; ++k) {
    const term_t x = term_at(op, pixel, k);
    include_digits(&range, digits_of_term(x));
    nonfinite |= term_nonfinite(x);
  }
  if (nonfinite != 0) return result_from_nonfinite(nonfinite);

  Rounder rounder = start_rounding();
  for (uint limb = range.first; limb < range.end; ++limb) {
    long sum = digit_in(added, limb);
    ROLLED for (uint k = 0; k < OFFSETS; ++k) sum += digit_in(digits_of_term(term_at(op, pixel, k)), limb);
    feed(&rounder, limb, sum);
  }
  return rounded(rounder, range.end);
}
#endif

INLINE result_t pixel_sum(const Operands* op, const Pixel* pixel, result_t existing, global Fault* overflow) {
#if KEEPS_TERMS
  term_t kept[OFFSETS];
  FOR_EACH_OFFSET(k) kept[k] = term_at(op, pixel, k);
#endif
#if RESULT_IS_FLOAT
  Sizes sizes = no_sizes();
  FOR_EACH_OFFSET(k) include_size(&sizes, TERM(k));
  const uint highest = place_of_size(sizes.largest);
  const bool is_zero = TERM_IS_FLOAT && sizes.largest == 0;
  const uint base = is_zero ? UNIT_PLACE : place_of_size(sizes.smallest);
  const uint ceiling = max(highest, base) + TERM_DIGITS + (32 - clz((uint)OFFSETS));
  const bool fits = ceiling - base < (TERM_DIGITS <= 32 ? 64 : 128) && can_round(base, ceiling);
  if (UNLIKELY(!fits || highest > TERM_HIGHEST || existing != 0)) return sum_by_limbs(op, pixel, existing);
#if TERM_DIGITS <= 32
  long sum = 0;
  FOR_EACH_OFFSET(k) {
    const term_t x = TERM(k);
    sum += (long)((ulong)(long)term_significand(x) << (term_place(x) - base));
  }
  return round_fixed(shifted(sum, 0), base);
#else
  Fixed sum = no_fixed();
  FOR_EACH_OFFSET(k) sum = add_fixed(sum, fixed_term(TERM(k), base));
  return round_fixed(sum, base);
#endif
#else
  // A window has at most 2^30 offsets, so neither half of the terms can overflow.
  long lower = 0;
  long upper = 0;
  FOR_EACH_OFFSET(k) {
    const term_t x = TERM(k);
    lower += TERM_SIZE == 8 ? (long)(uint)x : (long)x;
    upper += TERM_SIZE == 8 ? x >> 32 : 0;
  }
  const IntegerTotal sum = add_totals(INTEGER_TOTAL(lower), total_of_limb(UNIT_PLACE / 32 + 1, upper));
  return integer_result(add_totals(sum, INTEGER_TOTAL(existing)), overflow);
#endif
}

KERNEL col2im(OPERAND_PARAMETERS, ulong pixels, ulong chunk, ulong depth, ulong height, ulong width,
              ulong count_z, ulong count_y, ulong count_x, uint add, global Fault* overflow,
              const global Fault* fault) {
  const Operands op = OPERANDS;
  const Position sizes[3] = {AXES > 2 ? depth : 1, AXES > 1 ? height : 1, width};
  Pixel pixel = {0, {0, 0, 0}, {AXES > 2 ? count_z : 1, AXES > 1 ? count_y : 1, count_x}};
  const Position end = add && is_fault(fault) ? 0 : chunk_end(group_id(), chunk, pixels);
  for (Position p = group_id() * chunk + local_id(); p < end; p += GROUP) {
    pixel.image = p;
    UNROLLED for (int axis = 2; axis >= 0; --axis) {
      pixel.at[axis] = pixel.image % sizes[axis];
      pixel.image /= sizes[axis];
    }
    global result_t* out = result_at(&op, p);
    const result_t existing = add ? *out : 0;
    *out = updated(existing, pixel_sum(&op, &pixel, existing, overflow));
  }
}
