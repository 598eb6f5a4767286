#pragma once
// The last step of a bincount: round each bin of the store into the output, and clear it.
#include "blocks/bin_store.cl"
#include "blocks/describe_fault.cl"

#if EXACT
#include "blocks/rounder.cl"

INLINE result_t take_bin(const Store* store, Bin bin, Status status, result_t existing) {
  uint nonfinite = result_nonfinite(existing);
  if (status.nonfinite != 0) {
    nonfinite |= *store_flags(store, bin);
    *store_flags(store, bin) = 0;
  }
  const LimbRange stored = {~status.first_limb, status.end_limb};
  const Digits added = digits_of_result(existing);
  LimbRange range = stored;
  include_digits(&range, added);

  Rounder rounder = start_rounding();
  // Reading four planes at a time keeps several loads in flight.
  uint limb = min(range.first, range.end);
  for (; limb < range.end; limb += 4) {
    long values[4];
    UNROLLED for (uint k = 0; k < 4; ++k) {
      values[k] = limb + k >= stored.first && limb + k < stored.end ? *store_word(store, limb + k, bin) : 0;
    }
    UNROLLED for (uint k = 0; k < 4; ++k) {
      if (values[k] != 0) *store_word(store, limb + k, bin) = 0;
      feed(&rounder, limb + k, values[k] + digit_in(added, limb + k));
    }
  }
  return nonfinite != 0 ? result_from_nonfinite(nonfinite) : rounded(rounder, limb);
}

// Between the segments of a very long input, makes room in the limbs for more digits.
KERNEL carry_bins(OPERAND_PARAMETERS, ulong plane_size, ulong chunk, global long* words, const global Status* statuses, uint turn) {
  const Store store = open_store(words, plane_size);
  const uint first = ~statuses[turn].first_limb;
  const uint end = chunk_end(group_id(), chunk, plane_size) - group_id() * chunk;
  for (uint k = local_id(); k < end && first != UINT_MAX; k += GROUP) {
    const Bin bin = group_id() * chunk + k;
    long carry = 0;
    for (uint limb = first; limb < FIRST_LIMB + LIMBS; ++limb) {
      const long value = *store_word(&store, limb, bin) + carry;
      const long kept = limb + 1 < FIRST_LIMB + LIMBS ? (int)value : value;
      *store_word(&store, limb, bin) = kept;
      carry = (value - kept) >> 32;
    }
  }
}
#else
INLINE result_t take_bin(const Store* store, Bin bin, Status status, result_t existing) {
  const ulong sum = store->words[bin];
  store->words[bin] = 0;
  return (result_t)(sum + existing);
}
#endif

KERNEL finish_bins(OPERAND_PARAMETERS, ulong n, ulong bins, uint base, ulong first_bin, ulong plane_size,
                   ulong chunk, uint add, uint was_carried, global long* words, global Status* statuses, uint turn,
                   uint fault_kind, const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  const Store store = open_store(words, plane_size);
  Status status = statuses[turn];
  if (fault_kind == 0) status.bad_block = 0;
#if EXACT
  if (was_carried) status.end_limb = FIRST_LIMB + LIMBS;
#endif
  const bool leave_output = add && (status.bad_block != 0 || is_fault(earlier));

  const ulong end = chunk_end(group_id(), chunk, plane_size);
  for (ulong bin = group_id() * chunk + local_id(); bin < end; bin += GROUP) {
    global result_t* out = result_at(&op, first_bin + bin);
    const result_t total = take_bin(&store, bin, status, add ? *out : 0);
    if (!leave_output) *out = total;
  }

  if (group_id() == 0 && local_id() == 0) {
    if (fault_kind != 0) describe_fault(&op, fault_kind, status.bad_block, n, bins, base, earlier, fault);
    clear_other_status(statuses, turn);
  }
}
