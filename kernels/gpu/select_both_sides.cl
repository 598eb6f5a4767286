// A partition in one pass. It is gpu/select_in_one_pass.cl with the rest packed behind the matches.
#include "blocks/mark.cl"

#if LONG_INPUT
typedef ulong2 Carry;
#else
typedef uint2 Carry;
#endif
#include "blocks/look_back.cl"

typedef struct {
  term_t elements[HAS_TESTED_COLUMNS ? TILE : 1];
  ushort offsets[HAS_OTHER_COLUMNS ? TILE : 1];
} Packed;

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
DEFINE_WRITE(write_rest, TESTED_REST_COLUMNS, OTHER_REST_COLUMNS)

KERNEL select_tiles(OPERAND_PARAMETERS, ulong n, global ulong* words, uint stamp, uint ahead, ulong capacity,
                    ulong rest_capacity) {
  const Operands op = OPERANDS;
  const Board board = {words, stamp};
  local LookBackSpace look_back_space;
  local union {
    TileScanSpace scan;
    Packed packed;
  } space;

  const ulong start = (ulong)group_id() * TILE;
  term_t x[ITEMS];
  Total unused = no_total();
  const uint present = term_load_tile(&op, start, n, x);
  const uint kept = mark_tile(&op, start, x, present, &unused);
  uint ranks[ROWS];
  const uint both = rank_both(kept, present ^ kept, ranks, &space.scan);
  const Carry counts = (Carry)(first_count(both), second_count(both));
  post_tile(board, counts);
  if (ahead != 0) term_prefetch_tile(&op, start + ahead, n);
  local_barrier();

  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    uint next_match = first_count(ranks[row]);
    uint next_other = first_count(both) + second_count(ranks[row]);
    UNROLLED for (uint k = row * PACKET; k < (row + 1) * PACKET; ++k) {
      if (!has_bit(present, k)) continue;
      const uint rank = has_bit(kept, k) ? next_match++ : next_other++;
      if (HAS_TESTED_COLUMNS) space.packed.elements[rank] = x[k];
      if (HAS_OTHER_COLUMNS) space.packed.offsets[rank] = item_offset(k);
    }
  }
  const Carry slots = look_back(board, counts, &look_back_space);
  if (local_id() == 0 && group_id() == group_count() - 1) {
    *needed_at(&op, 0) = slots.x + counts.x;
    *rest_needed_at(&op, 0) = slots.y + counts.y;
  }
  write_matching(&op, start, &space.packed, 0, fitting(slots.x, counts.x, capacity), slots.x);
  write_rest(&op, start, &space.packed, counts.x, fitting(slots.y, counts.y, rest_capacity), slots.y);
}
