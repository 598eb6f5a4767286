#pragma once
// The memory of each work-item of direct.cl: a head, a Total for each slot, and then whatever else the
// accumulator keeps. One more slot takes the terms that belong in none.
#define BLOCK 64

// Of a bit for each in a block.
INLINE uint first_of(ulong bits) { return popcount(~bits & (bits - 1)); }

typedef struct __attribute__((aligned(BLOCK))) {
  uint used;
  uint bad_block;
  uint has_rests;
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
