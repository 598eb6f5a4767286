#pragma once
// The last step of a privatized scatter-add: round each of the global bins into the output.
#include "bins/take_bin.cl"

#define FINISH_PARAMETERS uint add, global Fault* overflow, REPORT_PARAMETERS
#define FINISH_ARGUMENTS add, overflow, REPORT_ARGUMENTS
// The launch that adds takes them too if it is the only one.
#if IN_ONE_LAUNCH
#define ONE_LAUNCH_PARAMETERS , FINISH_PARAMETERS
#else
#define ONE_LAUNCH_PARAMETERS
#endif

// For each group of the second stage. Has a barrier within it.
INLINE Output start_finishing(const Operands* op, global SharedStatus* shared, Readers readers,
                              local Status* status, FINISH_PARAMETERS) {
  const Status taken = take_status(shared, readers, status);
  if (local_id() == 0 && readers.number == 0) report_bad_index(op, taken.bad_block, REPORT_ARGUMENTS);
  return output_after(taken, add, overflow, fault_kind, earlier);
}

#if IN_SEGMENTS && EXACT
// Between the segments of a very long input, makes room in the limbs for more digits.
KERNEL carry_bins(OPERAND_PARAMETERS, ulong stride, ulong chunk, global long* words,
                  global SharedStatus* shared) {
  const GlobalBins sums = open_global_bins(words, stride);
  const uint first = ~shared->status.first_limb;
  const uint end = chunk_end(group_id(), chunk, stride) - group_id() * chunk;
  for (uint k = local_id(); k < end && first != UINT_MAX; k += GROUP) {
    const Bin bin = group_id() * chunk + k;
    long carry = 0;
    for (uint limb = first; limb < FIRST_LIMB + LIMBS; ++limb) {
      const long value = *global_word(&sums, limb, bin) + carry;
      const long kept = limb + 1 < FIRST_LIMB + LIMBS ? (int)value : value;
      *global_word(&sums, limb, bin) = kept;
      carry = (value - kept) >> 32;
    }
  }
  if (get_global_id(0) == 0) shared->status.end_limb = FIRST_LIMB + LIMBS;
}
#endif

INLINE void finish_global_bins(const Operands* op, ulong first_bin, ulong stride, global long* words,
                               global SharedStatus* shared, Readers readers, local Status* taken,
                               FINISH_PARAMETERS) {
  const Output output = start_finishing(op, shared, readers, taken, FINISH_ARGUMENTS);
  const Status status = *taken;
  const GlobalBins sums = open_global_bins(words, stride);
  const uint chunk = (((uint)stride + GROUP - 1) / GROUP + readers.count - 1) / readers.count * GROUP;
  const uint end = chunk_end(readers.number, chunk, stride);
  for (uint bin = readers.number * chunk + local_id(); bin < end; bin += GROUP) {
    finish_bin(op, &sums, bin, first_bin + bin, status, output);
  }
}

#if FINISHES_GLOBAL_BINS
KERNEL finish_bins(OPERAND_PARAMETERS, ulong first_bin, ulong stride, global long* words,
                   global SharedStatus* shared, FINISH_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status taken;
  finish_global_bins(&op, first_bin, stride, words, shared, all_groups(), &taken, FINISH_ARGUMENTS);
}
#endif
