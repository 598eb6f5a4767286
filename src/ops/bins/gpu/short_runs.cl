// If the index is sorted and no bin has many terms, the work-item at the head of each run adds it up by itself.
// A survey finds out whether that is so, and soon ends if it is not.
#include "bins/bin.cl"
#include "bins/output.cl"
#include "bins/status.cl"

#define LONGEST_RUN 64

// NO_BIN if the index is absent.
INLINE Bin bin_at(const Operands* op, uint base, uint i) {
  index_t index;
  return index_load(op, i, &index) ? (Bin)index - base : NO_BIN;
}

// A bad or an absent index is unsuitable too. Any such finding goes in the status, as if it were a bad block.
KERNEL survey_runs(OPERAND_PARAMETERS, uint n, ulong all_bins, uint base, global SharedStatus* shared,
                   ulong cells_to_clear) {
  const Operands op = OPERANDS;
  local uint found;
  if (local_id() == 0) found = false;
  // All work-items look at the same sample first, which spares them the input if it is shuffled.
  bool is_unsuitable = false;
  UNROLLED for (uint k = 0; k < 8; ++k) {
    is_unsuitable |= bin_at(&op, base, (n - 1) / 8 * k) > bin_at(&op, base, (n - 1) / 8 * (k + 1));
  }
  local_barrier();
  for (uint first = group_id() * (4 * GROUP); first < n && !is_unsuitable; first += 4 * get_global_size(0)) {
    UNROLLED for (uint k = 0; k < 4; ++k) {
      const uint i = min(first + k * GROUP + local_id(), n - 1);
      const Bin bin = bin_at(&op, base, i);
      const Bin before = bin_at(&op, base, max(i, 1u) - 1);
      const Bin far = bin_at(&op, base, max(i, (uint)LONGEST_RUN) - LONGEST_RUN);
      is_unsuitable |= (bin >= all_bins) | (bin < before) | ((i >= LONGEST_RUN) & (bin == far));
    }
  }
  if (is_unsuitable) atomic_or(&found, true);
  local_barrier();
  if (found && local_id() == 0) atomic_or(&shared->status.bad_block, true);
  // This does no harm if another group finds fault.
  for (ulong cell = get_global_id(0); cell < (found ? 0 : cells_to_clear); cell += get_global_size(0)) {
    *result_at(&op, cell) = 0;
  }
}

// Whether the run goes on at position i, and its term there.
INLINE bool next_term(const Operands* op, uint n, uint base, Bin bin, uint i, term_t* x) {
  term_load(op, min(i, n - 1), x);
  return (bin_at(op, base, min(i, n - 1)) == bin) & (i < n);
}

#if RESULT_IS_FLOAT
INLINE result_t run_total(const Operands* op, uint n, uint base, Bin bin, uint head, term_t x, result_t existing,
                          Output output) {
#if TERM_SIZE < 8 && RESULT_SIZE < 8
  Interval sum = interval_plus(point(result_decode(existing)), term_decode(x));
  for (uint i = head + 1; next_term(op, n, base, bin, i, &x); ++i) sum = interval_plus(sum, term_decode(x));
  const result_t least = narrowed(lower(sum));
  if (least == narrowed(upper(sum)) && result_unsigned(least) - 1 < RESULT_INFINITY - 1) return least;
  term_load(op, head, &x);
#endif
  Gathered pair = {term_decode(x)};
  ROLLED for (uint i = head + 1; next_term(op, n, base, bin, i, &x); ++i) gather_part(&pair, term_decode(x));
  result_t total;
  if (round_gathered(&pair, 0, existing, &total)) return total;

  long limbs[DOUBLE_LIMBS] = {0};
  Gathered exact = {.limbs = limbs, .used = no_limbs()};
  ROLLED for (uint i = head; next_term(op, n, base, bin, i, &x); ++i) gather_part(&exact, term_decode(x));
  return round_gathered_limbs(&exact, 0, existing);
}
#else
#include "exact/integer_total.cl"

INLINE result_t run_total(const Operands* op, uint n, uint base, Bin bin, uint head, term_t x, result_t existing,
                          Output output) {
  IntegerTotal total = add_totals(INTEGER_TOTAL(existing), INTEGER_TOTAL(x));
  for (uint i = head + 1; next_term(op, n, base, bin, i, &x); ++i) total = add_totals(total, INTEGER_TOTAL(x));
  return integer_result(total, output.overflow);
}
#endif

// `is_done` tells the launches that follow whether they have anything left to do.
KERNEL add_runs(OPERAND_PARAMETERS, uint n, uint base, global SharedStatus* shared, global uint* is_done, uint add,
                global Fault* overflow, const global Fault* fault) {
  const Operands op = OPERANDS;
  local Status taken;
  const bool suits = take_status(shared, all_groups(), &taken).bad_block == 0;
  if (get_global_id(0) == 0) *is_done = suits;
  const Output output = checked_output(add, overflow, fault);
  for (uint i = get_global_id(0); suits && i < n; i += get_global_size(0)) {
    const Bin bin = bin_at(&op, base, i), before = bin_at(&op, base, max(i, 1u) - 1);
    term_t x;
    term_load(&op, i, &x);
    const uint later = min(i + (uint)get_global_size(0), n - 1);
    index_prefetch(&op, later);
    term_prefetch(&op, later);
    if (i != 0 && before == bin) continue;
    const result_t existing = existing_at(&op, output, bin);
    write_total(&op, output, bin, existing, run_total(&op, n, base, bin, i, x, existing, output));
  }
}
