// Rounds the cltally_bins of header/counters.cl, which lie in the array `term`.
#include "faults/fault.cl"
#include "exact/rounder.cl"
#include "header/within_library.cl"
#include "header/counters.cl"

INLINE result_t round_row(const global uint* row, uint limbs, result_t existing) {
  const uint nonfinite = row[0] | result_nonfinite(existing);
  if (nonfinite != 0) return result_from_nonfinite(nonfinite);
  const Digits added = digits_of_result(existing);
  LimbRange range = {FIRST_LIMB, FIRST_LIMB + limbs};
  include_digits(&range, added);
  Rounder rounder = start_rounding();
  for (uint limb = range.first; limb < range.end; ++limb) {
    const uint w = limb - FIRST_LIMB;
    feed(&rounder, limb, digit_in(added, limb) + (w < limbs ? (long)row[1 + w] - row[1 + limbs + w] : 0));
  }
  return rounded(rounder, range.end);
}

KERNEL round_bins(OPERAND_PARAMETERS, ulong chunk, uint add, uint drop, uint bin_kind, uint width_kind,
                  const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  global cltally_bins* bins = (global cltally_bins*)term_at(&op, 0);
  Fault found = {0, 1, 0, bins->below_ != 0 ? -(long)bins->below_ : (long)bins->beyond_ - 1, bins->count_, 0};
  if (!drop && (bins->below_ | bins->beyond_) != 0) found.kind = bin_kind;
  if (bins->too_wide_ != 0) found.kind = width_kind;
  if (is_fault(earlier)) found = *earlier;
  if (get_global_id(0) == 0) *fault = found;

  const ulong end = add && found.kind != 0 ? 0 : chunk_end(group_id(), chunk, bins->count_);
  for (ulong bin = group_id() * chunk + local_id(); bin < end; bin += GROUP) {
    global result_t* out = result_at(&op, bin);
    *out = round_row(cltally_row_(bins, bin), bins->limbs_, add ? *out : 0);
  }
}
