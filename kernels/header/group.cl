#pragma once
// Reduce and scan over a work-group of any size and shape, in the order of cltally_local_id().
#include "header/scan.cl"

CLTALLY_INLINE_ uint cltally_group_size(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

CLTALLY_INLINE_ uint cltally_local_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

#if CLTALLY_NVIDIA_
#define CLTALLY_SLOTS_(T) 1024
#else
#define CLTALLY_SLOTS_(T) (sizeof(T) <= 8 ? 256 : (2048 + sizeof(T) - 1) / sizeof(T))
#endif

#define CLTALLY_DEFINE_ANY_SCAN_(name, T, combine, identity)                                \
  CLTALLY_DEFINE_SCAN_(name, T, combine, identity, CLTALLY_SLOTS_(T), cltally_group_size(), \
                       cltally_local_id())

// Three functions on top of `scan`, each of which leaves `space` ready for the next call.
#define CLTALLY_DEFINE_FORMS_(scan, Space, T, combine, reduce, inclusive, exclusive) \
  CLTALLY_INLINE_ T reduce(T value, local Space* space) {                            \
    T total;                                                                         \
    scan(value, &total, (local scan##_space*)space);                                 \
    CLTALLY_END_SCAN_();                                                             \
    return total;                                                                    \
  }                                                                                  \
  CLTALLY_INLINE_ T exclusive(T value, local Space* space) {                         \
    T total;                                                                         \
    const T earlier = scan(value, &total, (local scan##_space*)space);               \
    CLTALLY_END_SCAN_();                                                             \
    return earlier;                                                                  \
  }                                                                                  \
  CLTALLY_INLINE_ T inclusive(T value, local Space* space) {                         \
    const T earlier = exclusive(value, space);                                       \
    return combine(earlier, value);                                                  \
  }

// For an associative function `T combine(T, T)`: defines the type name_space and the functions
// name_reduce, name_inclusive and name_exclusive.
#define CLTALLY_DEFINE_GROUP(name, T, combine, identity)                                                   \
  CLTALLY_DEFINE_ANY_SCAN_(cltally_##name##_scan_, T, combine, identity)                                   \
  typedef cltally_##name##_scan__space name##_space;                                                       \
  CLTALLY_DEFINE_FORMS_(cltally_##name##_scan_, name##_space, T, combine, name##_reduce, name##_inclusive, \
                        name##_exclusive)

// What the ready-made functions work in: enough for a scan of any type up to 16 bytes.
typedef struct {
  ulong2 scan_[CLTALLY_NVIDIA_ ? 32 : CLTALLY_PADDED_(ulong2, CLTALLY_SLOTS_(ulong2)) + CLTALLY_RAKES_];
  ulong first_slot_;
  uint appending_;
} cltally_space;
