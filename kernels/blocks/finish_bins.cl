#pragma once
// The last step of a bincount: round each bin of the store into the output, and clear it.
#include "blocks/describe_fault.cl"
#include "blocks/take_bin.cl"

#if EXACT
// Between the segments of a very long input, makes room in the limbs for more digits.
KERNEL carry_bins(OPERAND_PARAMETERS, ulong plane_size, ulong chunk, global long* words,
                  const global Status* statuses, uint turn) {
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
#endif

KERNEL finish_bins(OPERAND_PARAMETERS, ulong n, ulong bins, uint base, ulong first_bin, ulong plane_size,
                   ulong chunk, uint add, uint was_carried, global long* words, global Status* statuses,
                   uint turn, global Fault* overflow, uint fault_kind, const global Fault* earlier,
                   global Fault* fault) {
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
    const result_t total = take_bin(&op, &store, first_bin, bin, status, add ? *out : 0, overflow);
    if (!leave_output) *out = total;
  }

  if (group_id() == 0 && local_id() == 0) {
    if (fault_kind != 0) describe_fault(&op, fault_kind, status.bad_block, n, bins, base, earlier, fault);
    clear_other_status(statuses, turn);
  }
}
