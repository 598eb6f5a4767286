// Adds terms and their squares to bins, exactly. Each group keeps its own bins, or a slice of them, as long
// integers that cover a band of exponents. A term outside the band goes straight to the planes, which have
// every limb, and so do the group's bins at the end.
#include "bins/bin_numbers.cl"
#include "bins/moments/planes.cl"
#include "exact/flag_counts.cl"
#include "exact/squares.cl"
#include "platform/atomics.cl"

// A bin has a count, and then the words of its sum and of its squares, of which the last are for carries. Those
// words start from the middle of their range, so that a sum which hovers around zero borrows nothing.
#define MIDDLE 0x80000000u
#define SUM_AT 1
#define SQUARES_AT 5
#define BIN_WORDS 12
#define BAND (96 - TERM_DIGITS)
#define SAMPLES 256

// A CPU's bins are in global memory, where they may be as many as its caches allow.
#if SLOTS == 0
typedef global uint* Words;
INLINE Words word_at(Words bins, uint slot, uint k) { return bins + (ulong)slot * BIN_WORDS + k; }
INLINE bool add_to_word(Words word, uint value) { return (*word += value) < value; }
#else
typedef local uint* Words;
INLINE Words word_at(Words bins, uint slot, uint k) { return bins + k * SLOTS + slot; }
INLINE bool add_to_word(Words word, uint value) { return atomic_add(word, value) > ~value; }
#endif

// Adds a number of `count` words, the last of which is small and signed, from word k on.
INLINE void add_words(Words bins, uint slot, uint k, const uint* words, uint count) {
  int carry = 0;
  UNROLLED for (uint d = 0; d < count; ++d) {
    const uint value = words[d] + carry;
    const int own = d + 1 < count ? value < words[d] : (int)value >> 31;
    // The last is often 0, and work-items that sit out leave fewer to take turns at a bank.
    const bool is_idle = SLOTS != 0 && d + 1 == count && value == 0;
    carry = own + (is_idle ? false : add_to_word(word_at(bins, slot, k + d), value));
  }
  ROLLED for (k += count; UNLIKELY(carry != 0); ++k) carry = (carry >> 31) + add_to_word(word_at(bins, slot, k), carry);
}

// `shift` is the term's place within the band.
INLINE void add_to_bin(Words bins, uint slot, term_t x, uint shift) {
  const long significand = term_significand(x);
  const ulong low = (ulong)significand << shift % 32;
  const uint sum[3] = {low, low >> 32, TERM_IS_SIGNED ? significand >> 1 >> (63 - shift % 32) : 0};
  add_words(bins, slot, SUM_AT + shift / 32, sum, SUM_DIGITS);
  const Square square = square_of(term_magnitude(x), shift);
  if (ORDER == 2) add_words(bins, slot, SQUARES_AT + square.limb, square.digits, SQUARE_DIGITS);
}

INLINE void add_to_planes(const Planes* planes, uint power, uint limb, ulong cell, long value) {
  const uint kept = min(limb, last_limb(planes, power));
  if (value != 0) add_to_global(word_of(planes, power, kept, cell), (ulong)value << 32 * (limb - kept));
}

INLINE void spill(const Planes* planes, ulong cell, term_t x) {
  if (term_nonfinite(x) != 0) {
    global uint* flags = (global uint*)(planes->sums + cell);
    const long counts = counts_of(term_nonfinite(x));
    if ((uint)counts > peek(flags)) atomic_or(flags, 1u);
    if ((counts >> 32) > peek(flags + 1)) atomic_or(flags + 1, 1u);
    return;
  }
  const Digits cut = digits_of_term(x);
  UNROLLED for (uint d = 0; d < SUM_DIGITS; ++d) add_to_planes(planes, 1, cut.limb + d, cell, cut.digits[d]);
  const Square square = square_of(term_magnitude(x), term_place(x));
  UNROLLED for (uint d = 0; d < SQUARE_DIGITS && ORDER == 2; ++d) add_to_planes(planes, 2, square.limb + d, cell, square.digits[d]);
}

// Where the band starts: a third of it lies above the mean place of a sample. Has barriers.
INLINE uint band_of_sample(const Operands* op, ulong n, local uint* shared) {
  if (!TERM_IS_FLOAT) return UNIT_PLACE;
  if (local_id() == 0) shared[0] = shared[1] = 0;
  local_barrier();
  for (ulong k = local_id(); k < min(n, (ulong)SAMPLES); k += GROUP) {
    term_t x;
    term_load(op, k * (n / SAMPLES | 1) % n, &x);
    if (term_magnitude(x) == 0 || term_nonfinite(x) != 0) continue;
    atomic_add(shared, term_place(x));
    atomic_inc(shared + 1);
  }
  local_barrier();
  const int middle = shared[1] != 0 ? shared[0] / shared[1] : UNIT_PLACE - TERM_DIGITS;
  return max(middle - BAND * 2 / 3, TERM_LOWEST);
}

INLINE void hand_over(Words bins, uint slot, const Planes* planes, ulong cell, uint band) {
  const uint count = *word_at(bins, slot, 0);
  if (count == 0) return;
  add_to_global(planes->squares + cell, count);
  UNROLLED for (uint power = 1; power <= ORDER; ++power) {
    const uint first = power == 1 ? SUM_AT : SQUARES_AT, end = power == 1 ? SQUARES_AT : BIN_WORDS;
    long carry = 0;
    ROLLED for (uint k = first; k <= end; ++k) {
      carry += k < end ? (ulong)(int)(*word_at(bins, slot, k) - MIDDLE) << power * band % 32 : 0;
      add_to_planes(planes, power, power * band / 32 + k - first, cell, (int)carry);
      carry = (carry - (int)carry) >> 32;
    }
  }
}

// `slicing` has the number of slices, the bins in each, and how many copies of those a group keeps.
KERNEL add_moments(OPERAND_PARAMETERS, ulong n, ulong chunk, uint base, ulong4 slicing, global uint* own_bins,
                   PLANE_PARAMETERS, global uint* worst) {
  const Operands op = OPERANDS;
  const Planes planes = PLANES;
  local uint shared[2];
  const uint part = group_id() / (uint)slicing.x, copies = slicing.z;
  const uint first_bin = group_id() % (uint)slicing.x * slicing.y;
  const uint bin_count = min(slicing.y, sub_sat(planes.cells, (ulong)first_bin));
#if SLOTS == 0
  const Words bins = own_bins + part * planes.cells * BIN_WORDS;
#else
  local uint bins[BIN_WORDS * SLOTS];
#endif
  for (uint slot = local_id(); slot < bin_count * copies; slot += GROUP) {
    UNROLLED for (uint k = 0; k < BIN_WORDS; ++k) *word_at(bins, slot, k) = k == 0 ? 0 : MIDDLE;
  }
  const uint band = band_of_sample(&op, n, shared);
  const uint band_width = min((uint)BAND, TERM_HIGHEST - band);
  local_barrier();

  uint bad_block = 0;
  const ulong end = chunk_end(part, chunk, n);
  for (ulong start = part * chunk; start < end; start += TILE) {
    Bin cells[ITEMS];
    term_t x[ITEMS];
    const uint present = term_load_tile(&op, start, end, x);
    load_bins(&op, start, end, planes.cells, base, cells, &bad_block);
    term_prefetch_tile(&op, start + TILE, end);
    index_prefetch_tile(&op, start + TILE, end);
    uint strays = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      if (!has_bit(present, k) || cells[k] - first_bin >= bin_count) continue;
      const uint slot = (cells[k] - first_bin) * copies + (local_id() & (copies - 1));
      const uint shift = term_place(x[k]) - band;
      add_to_word(word_at(bins, slot, 0), 1);
      if (shift <= band_width) add_to_bin(bins, slot, x[k], shift);
      strays |= (uint)(shift > band_width && term_magnitude(x[k]) != 0) << k;
    }
    for (; UNLIKELY(strays != 0); strays &= strays - 1) {
      Bin cell = 0;
      UNROLLED for (uint k = 0; k < ITEMS; ++k) cell |= k == lowest_bit(strays) ? cells[k] : 0;
      spill(&planes, cell, term_item(x, lowest_bit(strays)));
    }
  }
  if (bad_block != 0) atomic_max(worst, bad_block);
  local_barrier();
  for (uint slot = local_id(); slot < bin_count * copies; slot += GROUP) {
    hand_over(bins, slot, &planes, first_bin + slot / copies, band);
  }
}

KERNEL report_index(OPERAND_PARAMETERS, global uint* worst, REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  if (local_id() != 0) return;
  report_bad_index(&op, *worst, REPORT_ARGUMENTS);
  *worst = 0;
}
