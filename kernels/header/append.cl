#pragma once
// Bounded append: a group finds out how many slots it wants, and takes them with one atomic.
#include "header/counters.cl"
#include "header/numbers.cl"

// The work-item may write slots `first` to `first + count - 1`.
typedef struct {
  ulong first;
  uint count;
} cltally_slots;

#if CLTALLY_INT64_ATOMICS_
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
CLTALLY_INLINE_ ulong cltally_take_(global cltally_list* list, ulong wanted) {
  return atom_add(&list->needed_, wanted);
}
#else
// Slots come from a 32-bit counter. It must not wrap, so a group gives back what it took beyond the
// capacity, and one that wants very many never takes more than is left.
CLTALLY_INLINE_ ulong cltally_take_(global cltally_list* list, ulong wanted) {
  cltally_add_to_words_((global uint*)&list->needed_, 2, 0, wanted);
  const uint capacity = list->capacity_;
  if (wanted <= 4096) {
    const uint first = atomic_add(&list->taken_, (uint)wanted);
    const uint end = first + (uint)wanted;
    if (end > capacity) atomic_sub(&list->taken_, end - max(first, capacity));
    return first;
  }
  uint first = 0;
  while (first < capacity) {
    const uint found = atomic_cmpxchg(&list->taken_, first, (uint)min(first + wanted, (ulong)capacity));
    if (found == first) break;
    first = found;
  }
  return first;
}
#endif

CLTALLY_INLINE_ ulong cltally_take_for_group_(global cltally_list* list, ulong wanted,
                                              local cltally_space* space) {
  if (cltally_local_id() == 0) space->first_slot_ = wanted != 0 ? cltally_take_(list, wanted) : 0;
  CLTALLY_BARRIER_();
  return space->first_slot_;
}

// Asks for `wanted` neighbouring slots, and gets as many of them as lie within the capacity.
CLTALLY_INLINE_ cltally_slots cltally_reserve(global cltally_list* list, uint wanted,
                                              local cltally_space* space) {
  const ulong capacity = list->capacity_;
  ulong total;
  const ulong earlier = cltally_sum_ulong_(wanted, &total, (local cltally_sum_ulong__space*)space);
  const ulong first = cltally_take_for_group_(list, total, space) + earlier;
  return (cltally_slots){first, min((ulong)wanted, sub_sat(capacity, first))};
}

// True if the work-item wanted a slot and may write `*slot`.
CLTALLY_INLINE_ bool cltally_append(global cltally_list* list, bool wanted, ulong* slot,
                                    local cltally_space* space) {
  const ulong capacity = list->capacity_;
#if CLTALLY_NVIDIA_
  uint total;
  const uint earlier = cltally_sum_uint_(wanted, &total, (local cltally_sum_uint__space*)space);
  *slot = cltally_take_for_group_(list, total, space) + earlier;
#else
  // Records need no order, and a local counter costs a CPU far less than a scan.
  if (cltally_local_id() == 0) space->appending_ = 0;
  CLTALLY_BARRIER_();
  const uint earlier = wanted ? atomic_inc(&space->appending_) : 0;
  CLTALLY_BARRIER_();
  *slot = cltally_take_for_group_(list, cltally_local_id() == 0 ? space->appending_ : 0, space) + earlier;
#endif
  return wanted && *slot < capacity;
}
