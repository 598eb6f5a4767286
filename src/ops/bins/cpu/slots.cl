#pragma once
// The memory of each work-item that adds terms directly: a head, a Total for each slot, and then whatever else the
// accumulator keeps.
#define BLOCK 64

// Up to BLOCK terms, which go through each step together so that most steps take whole vectors.
typedef struct __attribute__((aligned(64))) {
  uint bins[BLOCK];
  term_t x[BLOCK];
  uint positions[BLOCK];
} Block;

#define OVER_BLOCK _Pragma("clang loop vectorize_width(8) interleave_count(1) unroll(disable)")

// Of a bit for each in a block.
INLINE uint first_of(ulong bits) { return popcount(~bits & (bits - 1)); }

// Up to BLOCK slots: those that are listed, or else the neighbours from `first` on.
typedef struct {
  bool is_listed;
  const uint* list;
  ulong first;
  ulong count;
} Picked;

INLINE ulong picked_slot(Picked picked, ulong k) { return picked.is_listed ? picked.list[k] : picked.first + k; }

// Runs a statement for each `slot`, the kth. A vector's gather or scatter is up to twice as slow as single accesses.
#define OVER_PICKED(picked, step)                                                                         \
  if ((picked).is_listed) {                                                                               \
    _Pragma("clang loop vectorize(disable) unroll_count(4)") for (ulong k = 0; k < (picked).count; ++k) { \
      const ulong slot = (picked).list[k];                                                                \
      step;                                                                                               \
    }                                                                                                     \
  } else {                                                                                                \
    OVER_BLOCK for (ulong k = 0, slot = (picked).first; k < (picked).count; ++k, ++slot) step;            \
  }

typedef struct __attribute__((aligned(64))) {
  uint bad_block;
  uint has_rests;
  uint has_cleared_rests;
  uint residue_end;
} SlotsHead;

typedef struct {
  global SlotsHead* head;
  // A multiple of BLOCK.
  uint room;
  global void* residues;
} Slots;

typedef struct {
  // The first one's. Each of the others lies `stride` bytes further on.
  Slots slots;
  ulong stride;
  uint count;
} Owners;

INLINE Slots slots_of(Owners owners, uint owner) {
  owners.slots.head += owner * owners.stride / sizeof(SlotsHead);
  return owners.slots;
}

INLINE global Total* totals_in(Slots slots) { return (global Total*)(slots.head + 1); }

// About what a core's first cache holds.
#define NEAR_BYTES (64 << 10)

// Once bins have repeated, a core makes each load wait for the stores before it, but not a prefetch.
INLINE void prefetch_slots(Slots slots, const global void* first, uint size, const uint* numbers, ulong count) {
#pragma unroll 8
  for (ulong k = 0; k < (slots.room > NEAR_BYTES / size ? count : 0); ++k) {
    prefetch_line((const global char*)first + (ulong)numbers[k] * size);
  }
}

INLINE void open_slots(Slots slots) {
  *slots.head = (SlotsHead){0};
  global uint8* words = (global uint8*)totals_in(slots);
  for (ulong k = 0; k < slots.room / 32 * sizeof(Total); ++k) words[k] = 0;
}
