#pragma once
// How a CPU loads a block of terms, adds it to slots, and finishes slots. It comes after an accumulator:
// double_sums.cl, or one of rows/ that is always exact.
#include "bins/bin.cl"
#include "bins/cpu/slots.cl"
#include "bins/output.cl"
#include "cpu/prefetch.cl"

typedef struct {
  ulong n;
  Bin all_bins;
  uint base;
  // Stands for the bin of a term that has none.
  uint no_bin;
  // Unless it is null, the positions of the n terms that are left to add.
  const global uint* left;
} Terms;

// Returns whether an index is bad.
INLINE bool load_block(const Operands* op, Terms terms, ulong start, ulong count, Block* block) {
  uint is_bad = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    const ulong position = terms.left != 0 ? terms.left[start + k] : start + k;
    index_t index;
    const bool is_indexed = index_load(op, position, &index);
    const bool is_present = term_load(op, position, block->x + k);
    const Bin bin = (Bin)index - terms.base;
    is_bad |= is_indexed & (bin >= terms.all_bins);
    block->bins[k] = is_indexed & is_present & (bin < terms.all_bins) ? bin : terms.no_bin;
    if (HAS_POSITIONS) block->positions[k] = position;
  }
  return is_bad != 0;
}

INLINE void prefetch_block(const Operands* op, Terms terms, ulong start) {
  if (terms.left != 0 || start + 5 * BLOCK > terms.n) return;
  PREFETCH_RUN(index, start + 4 * BLOCK, BLOCK);
  PREFETCH_RUN(term, start + 4 * BLOCK, BLOCK);
}

INLINE void note_bad_index(Slots slots, ulong start) {
  slots.head->bad_block = max(slots.head->bad_block, bad_block_of(start));
}

#if !HAS_RESIDUES
INLINE void add_block(Slots slots, const Block* block, ulong count) {
  Total addends[BLOCK];
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    addends[k] = total_of(block->x[k], HAS_POSITIONS ? block->positions[k] : 0);
  }
  global Total* totals = totals_in(slots);
#pragma unroll 4
  for (ulong k = 0; k < count; ++k) totals[block->bins[k]] = merged(totals[block->bins[k]], addends[k]);
}

INLINE void finish_totals(Owners owners, Picked picked, const result_t* existing, Output output, ulong4 rule,
                          result_t* results) {
  Total totals[BLOCK];
  OVER_PICKED(picked, totals[k] = totals_in(owners.slots)[slot])
  ROLLED for (uint owner = 1; owner < owners.count; ++owner) {
    const global Total* others = totals_in(slots_of(owners, owner));
    OVER_PICKED(picked, totals[k] = merged(totals[k], others[slot]))
  }
  OVER_BLOCK for (ulong k = 0; k < picked.count; ++k) {
    finish_total(totals[k], 0, existing[k], output, rule, results + k);
  }
}

INLINE void clear_rests(Slots slots, Picked picked) {}
#endif

// Slot 0 belongs to `first_cell` of the result. A slot may be picked twice.
INLINE void finish_block(const Operands* op, Owners owners, Picked picked, ulong first_cell, Output output,
                         ulong4 rule) {
  result_t existing[BLOCK] = {0}, results[BLOCK];
  if (output.adds) {
    OVER_PICKED(picked, existing[k] = *result_at(op, first_cell + slot))
  }
  finish_totals(owners, picked, existing, output, rule, results);
  OVER_PICKED(picked, *result_at(op, first_cell + slot) = results[k])
}

// A launch takes one of the stages, or both if it has one work-item.
#define FIRST_STAGE 1
#define SECOND_STAGE 2

#define DIRECT_PARAMETERS                                                                                      \
  uint stages, ulong n, ulong all_bins, uint base, global SlotsHead* heads, uint room, ulong stride,           \
      uint owner_count, global uint* residues, ulong4 rule, uint add, global Fault* overflow, REPORT_PARAMETERS
#define OWNERS {{heads, room, residues}, stride, owner_count}

// Reports any bad index that the first stage met.
INLINE Output start_second_stage(const Operands* op, Owners owners, uint add, global Fault* overflow,
                                 REPORT_PARAMETERS) {
  Status status = {0};
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    status.bad_block = max(status.bad_block, slots_of(owners, owner).head->bad_block);
  }
  if (group_id() == 0) report_bad_index(op, status.bad_block, REPORT_ARGUMENTS);
  return output_after(status, add, overflow, fault_kind, earlier);
}
