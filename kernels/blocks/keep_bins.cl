// In place of blocks/finish_bins.cl: adds each bin of the store, unrounded, to an accumulator's planes
// (src/stream/planes.hpp), and clears it. They must span the limbs that the totals need.
#include "blocks/bin_store.cl"
#include "blocks/describe_fault.cl"
#include "blocks/flag_counts.cl"

INLINE long take_word(const Store* store, LimbRange stored, uint limb, Bin bin) {
  const long value = limb >= stored.first && limb < stored.end ? *store_word(store, limb, bin) : 0;
  if (value != 0) *store_word(store, limb, bin) = 0;
  return value;
}

// `cell` is in plane 0. The store may have words outside the kept limbs, but only such as carry into them.
INLINE void keep_limbs(const Store* store, LimbRange stored, Bin bin, global long* cell, ulong cells,
                       LimbRange kept) {
  long carry = 0;
  uint limb = min(stored.first, kept.first);
  for (; limb + 1 < kept.end; ++limb) {
    long value = carry + take_word(store, stored, limb, bin);
    if (limb >= kept.first) {
      global long* word = cell + (1 + limb - kept.first) * cells;
      value += *word;
      *word = (int)value;
    }
    carry = (value - (int)value) >> 32;
  }
  ulong top = carry;
  for (uint k = 0; limb + k < stored.end; ++k) {
    const ulong value = take_word(store, stored, limb + k, bin);
    top += k < 2 ? value << 32 * k : 0;
  }
  if (kept.first < kept.end) cell[(kept.end - kept.first) * cells] += top;
}

KERNEL keep_bins(OPERAND_PARAMETERS, ulong n, ulong bins, uint base, ulong first_bin, ulong plane_size,
                 ulong chunk, uint was_carried, global long* words, global Status* statuses, uint turn,
                 global long* planes, uint first_kept, uint end_kept, uint fault_kind,
                 const global Fault* earlier, global Fault* fault) {
  const Operands op = OPERANDS;
  const Store store = open_store(words, plane_size);
  const Status status = statuses[turn];
  const LimbRange stored = {~status.first_limb, was_carried ? FIRST_LIMB + LIMBS : status.end_limb};

  const ulong end = chunk_end(group_id(), chunk, plane_size);
  for (ulong bin = group_id() * chunk + local_id(); bin < end; bin += GROUP) {
    global long* cell = planes + first_bin + bin;
    if (status.nonfinite != 0) {
      *cell |= counts_of(*store_flags(&store, bin));
      *store_flags(&store, bin) = 0;
    }
    keep_limbs(&store, stored, bin, cell, bins, (LimbRange){first_kept, end_kept});
  }

  if (group_id() == 0 && local_id() == 0) {
    if (fault_kind != 0) describe_fault(&op, fault_kind, status.bad_block, n, bins, base, earlier, fault);
    clear_other_status(statuses, turn);
  }
}
