#pragma once
// A tile's items are packed in local memory while the earlier tiles report, and then written in coalesced runs.
#include "select/gpu/marked_tile.cl"

typedef struct {
  term_t elements[HAS_TESTED_COLUMNS ? TILE : 1];
  ushort offsets[HAS_OTHER_COLUMNS ? TILE : 1];
} Packed;

// Put a barrier between the uses of the two.
typedef union {
  TileScanSpace scan;
  Packed packed;
} PackingSpace;

INLINE void pack_item(local Packed* packed, uint rank, const term_t* x, uint k) {
  if (HAS_TESTED_COLUMNS) packed->elements[rank] = x[k];
  if (HAS_OTHER_COLUMNS) packed->offsets[rank] = item_offset(k);
}

#define STORE_ELEMENT(output, input) output##_store(op, slot, packed->elements[first + rank]);

// Defines `name`, which writes `count` packed items, from `first` on, to one side's columns.
#define DEFINE_WRITE(name, TESTED, OTHER)                                                              \
  INLINE void name(const Operands* op, ulong start, const local Packed* packed, uint first, uint count, \
                   ulong first_slot) {                                                                 \
    _Pragma("unroll 4") for (uint rank = local_id(); rank < count; rank += GROUP) {                    \
      const ulong i = HAS_OTHER_COLUMNS ? start + packed->offsets[first + rank] : 0;                   \
      const ulong slot = first_slot + rank;                                                            \
      TESTED(STORE_ELEMENT)                                                                            \
      OTHER(COPY_COLUMN)                                                                               \
    }                                                                                                  \
  }
DEFINE_WRITE(write_matching, TESTED_COLUMNS, OTHER_COLUMNS)
