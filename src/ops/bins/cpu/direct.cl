// Each work-item adds a chunk of the input into slots of its own. A lone one may then finish them, and otherwise
// a second kernel does. It comes after an accumulator: double_sums.cl, or one of rows/ that is always exact.
// A slot is a bin, unless the call is SPARSE. Then a bin claims the next free slot when its first term comes.
#include "bins/bin.cl"
#include "bins/cpu/slots.cl"
#include "bins/output.cl"
#include "cpu/prefetch.cl"
#if FILTERS
#include "bins/cpu/lone_terms.cl"
#endif

#if !HAS_RESIDUES
typedef Total Addend;
INLINE Addend addend_of(term_t x, uint position) { return total_of(x, position); }

INLINE void add_block(Slots slots, const uint* numbers, Addend* x) {
  global Total* totals = totals_in(slots);
#pragma unroll 4
  for (ulong k = 0; k < BLOCK; ++k) totals[numbers[k]] = merged(totals[numbers[k]], x[k]);
}
#endif

// Until the call ends, the bin's element of the result holds one more than the number of its slot. The slot's
// claim tells that from an element which merely looks so (Briggs and Torczon's sparse set).
typedef struct {
  uint bin;
  result_t existing;
} Claim;

INLINE uint claim_slot(const Operands* op, Slots slots, global Claim* claims, uint* claimed, uint bin) {
  const result_t held = *result_at(op, bin);
  if ((ulong)held - 1 < *claimed && claims[held - 1].bin == bin) return held - 1;
  claims[*claimed] = (Claim){bin, held};
  totals_in(slots)[*claimed] = (Total){0};
  *result_at(op, bin) = ++*claimed;
  return *claimed - 1;
}

typedef struct __attribute__((aligned(64))) {
  // The number of bins stands for none.
  uint bins[BLOCK];
  Addend addends[BLOCK];
} Block;

// With FILTERS, only the terms that `others` lists are left to add.
INLINE ulong position_of(const global uint* others, ulong k) { return FILTERS ? others[k] : k; }

// Returns whether an index is bad.
INLINE bool load_block(const Operands* op, const global uint* others, ulong start, ulong count, Bin all_bins,
                       uint base, Block* block) {
  uint is_bad = 0;
  VECTORISED for (ulong k = 0; k < count; ++k) {
    index_t index;
    term_t x;
    const bool is_indexed = index_load(op, position_of(others, start + k), &index);
    const bool is_present = term_load(op, position_of(others, start + k), &x);
    const Bin bin = (Bin)index - base;
    is_bad |= is_indexed & (bin >= all_bins);
    block->bins[k] = is_indexed & is_present ? min(bin, all_bins) : all_bins;
    block->addends[k] = addend_of(x, start + k);
  }
  for (ulong k = count; k < BLOCK; ++k) {
    block->bins[k] = all_bins;
    block->addends[k] = addend_of(0, 0);
  }
  return is_bad != 0;
}

// About what a core's first cache holds, and its second.
#define NEAR_SLOTS ((64 << 10) / sizeof(Total))
#define CACHED_SLOTS ((2 << 20) / sizeof(Total))

INLINE void add_chunk(const Operands* op, ulong begin, ulong end, Bin all_bins, uint base, Slots slots,
                      global Claim* claims, const global uint* others) {
  *slots.head = (SlotsHead){.residue_end = begin};
  const uint spare = SPARSE ? end : all_bins;
  for (ulong slot = SPARSE ? spare : 0; slot <= spare; ++slot) totals_in(slots)[slot] = (Total){0};
  uint claimed = 0;
  for (ulong start = begin; start < end; start += BLOCK) {
    if (!FILTERS && start + 5 * BLOCK <= end) {
      PREFETCH_RUN(index, start + 4 * BLOCK, BLOCK);
      PREFETCH_RUN(term, start + 4 * BLOCK, BLOCK);
    }
    Block block;
    if (UNLIKELY(load_block(op, others, start, min(end - start, (ulong)BLOCK), all_bins, base, &block)))
      slots.head->bad_block = max(slots.head->bad_block, bad_block_of(start));
    for (ulong k = 0; k < BLOCK && (SPARSE || all_bins > CACHED_SLOTS); ++k) {
      index_t later;
      index_load(op, position_of(others, min(start + BLOCK + k, end - 1)), &later);
      const Bin wanted = min((Bin)later - base, all_bins);
      prefetch_line(SPARSE ? (global void*)result_at(op, wanted) : (global void*)(totals_in(slots) + wanted));
      const uint bin = block.bins[k];
      if (SPARSE) block.bins[k] = bin != all_bins ? claim_slot(op, slots, claims, &claimed, bin) : spare;
    }
    // Once bins have repeated, a core makes each load wait for the stores before it, but not a prefetch.
    for (ulong k = 0; k < BLOCK && (SPARSE || all_bins > NEAR_SLOTS); ++k)
      prefetch_line(totals_in(slots) + block.bins[k]);
    add_block(slots, block.bins, block.addends);
  }
  slots.head->used = SPARSE ? claimed : all_bins;
}

INLINE void finish_block(const Operands* op, Owners owners, const global Claim* claims, ulong first, ulong end,
                         Output output, ulong4 rule) {
  const ulong count = min(end - first, (ulong)BLOCK);
  Total totals[BLOCK];
  result_t existing[BLOCK];
  VECTORISED for (ulong k = 0; k < count; ++k) {
    totals[k] = totals_in(owners.slots)[first + k];
    existing[k] = !output.adds ? 0 : (SPARSE ? claims[first + k].existing : *result_at(op, first + k));
  }
  ROLLED for (uint owner = 1; owner < owners.count; ++owner) {
    const global Total* others = totals_in(slots_of(owners, owner)) + first;
    VECTORISED for (ulong k = 0; k < count; ++k) totals[k] = merged(totals[k], others[k]);
  }
  result_t results[BLOCK];
  ulong left = 0;
  VECTORISED for (ulong k = 0; k < count; ++k) {
    left |= (ulong)!finish_total(totals[k], 0, existing[k], output, rule, results + k) << k;
  }
#if HAS_RESIDUES
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    const Slots slots = slots_of(owners, owner);
    for (ulong k = 0; k < (slots.head->has_rests ? count : 0); ++k) left |= (ulong)has_rest(slots, first + k) << k;
  }
  for (; left != 0; left &= left - 1) {
    const uint k = first_of(left);
    results[k] = finish_slot(owners, first + k, existing[k]);
  }
#endif
  for (ulong k = 0; k < count; ++k) {
    if (SPARSE) prefetch_line(result_at(op, claims[min(first + BLOCK + k, end - 1)].bin));
    *result_at(op, SPARSE ? claims[first + k].bin : first + k) = output.is_left_alone ? existing[k] : results[k];
  }
}

#define DIRECT_PARAMETERS                                                                                      \
  ulong n, ulong chunk, ulong all_bins, uint base, global SlotsHead* heads, uint slot_count, ulong stride,     \
      global Claim* claims, global uint* residues, uint owner_count, ulong4 rule, uint add, global Fault* overflow, \
      REPORT_PARAMETERS
#define OWNERS {{heads, (slot_count + BLOCK) / BLOCK * BLOCK, residues}, stride, owner_count}

INLINE void finish_slots(const Operands* op, Owners owners, const global Claim* claims,
                         ulong4 rule, uint add, global Fault* overflow, REPORT_PARAMETERS) {
  Status status = {0};
  ROLLED for (uint owner = 0; owner < owners.count; ++owner) {
    status.bad_block = max(status.bad_block, slots_of(owners, owner).head->bad_block);
  }
  if (group_id() == 0) report_bad_index(op, status.bad_block, REPORT_ARGUMENTS);
  const Output output = output_after(status, add, overflow, fault_kind, earlier);
  const ulong chunk = (owners.slots.head->used / BLOCK / group_count() + 1) * BLOCK;
  const ulong end = chunk_end(group_id(), chunk, owners.slots.head->used);
  for (ulong first = group_id() * chunk; first < end; first += BLOCK) {
    finish_block(op, owners, claims, first, end, output, rule);
  }
}

KERNEL add_directly(OPERAND_PARAMETERS, DIRECT_PARAMETERS) {
  const Operands op = OPERANDS;
  const Owners owners = OWNERS;
  if (SPARSE && !add) {
    result_t empty;
    finish_total((Total){0}, 0, 0, (Output){0}, rule, &empty);
    for (ulong bin = 0; bin < all_bins; ++bin) *result_at(&op, bin) = empty;
  }
  global uint* others = (global uint*)(claims + (FILTERS ? n : 0));
#if FILTERS
  n = add_lone_terms(&op, n, all_bins, base, !is_fault(earlier), others);
#endif
  add_chunk(&op, group_id() * chunk, chunk_end(group_id(), chunk, n), all_bins, base, slots_of(owners, group_id()),
            claims, others);
  if (IN_ONE_LAUNCH) finish_slots(&op, owners, claims, rule, add, overflow, REPORT_ARGUMENTS);
}

#if !IN_ONE_LAUNCH
KERNEL finish_directly(OPERAND_PARAMETERS, DIRECT_PARAMETERS) {
  const Operands op = OPERANDS;
  const Owners owners = OWNERS;
  finish_slots(&op, owners, claims, rule, add, overflow, REPORT_ARGUMENTS);
}
#endif
