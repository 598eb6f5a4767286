// For more bins than a core's cache holds. The work-items first sort tiles of the input by bucket. Then each takes a
// bucket at a time, adds its run in every tile to slots that stay in the cache, and finishes those.
#include "bins/cpu/blocks.cl"
#if FILTERS
#include "bins/cpu/lone_terms.cl"
#endif

typedef struct __attribute__((packed, aligned(4))) {
  uint bin;
#if HAS_POSITIONS
  uint position;
#endif
  term_t x;
} Moved;

typedef struct {
  // A bucket has 2^shift bins. One more takes the terms that have no bin.
  uint shift;
  uint buckets;
  ulong tile;
  global uint* table;
  global Moved* moved;
} Partition;

// A tile's row of the table. It says where each bucket's run starts, and before that whether the tile was moved.
INLINE global uint* starts_in(Partition parts, ulong tile) { return parts.table + tile * (parts.buckets + 3) + 1; }

INLINE bool is_one_bucket(const Block* block, ulong count, uint shift) {
  uint differences = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) differences |= block->bins[k] ^ block->bins[0];
  return differences >> shift == 0;
}

// Returns whether the buckets are out of order.
INLINE bool count_runs(const Operands* op, Terms terms, Partition parts, ulong begin, ulong end, Slots slots,
                       global uint* lengths) {
  bool is_mixed = false;
  uint latest = 0;
  for (ulong start = begin; start < end; start += BLOCK) {
    const ulong count = min(end - start, (ulong)BLOCK);
    prefetch_block(op, terms, start);
    Block block;
    if (UNLIKELY(load_block(op, terms, start, count, &block))) note_bad_index(slots, start);
    const bool is_even = is_one_bucket(&block, count, parts.shift);
    for (ulong k = 0; !is_mixed && k < (is_even ? 1 : count); ++k) {
      is_mixed = block.bins[k] >> parts.shift < latest;
      latest = block.bins[k] >> parts.shift;
    }
    if (is_mixed) {
      UNROLLED for (uint k = 0; k < BLOCK; k += PREFETCH_BYTES / sizeof(Moved)) {
        prefetch_later(parts.moved + start + k);
      }
    }
    if (is_even) lengths[block.bins[0] >> parts.shift] += count;
#pragma unroll 4
    for (ulong k = 0; k < (is_even ? 0 : count); ++k) ++lengths[block.bins[k] >> parts.shift];
  }
  return is_mixed;
}

INLINE void sort_tile(const Operands* op, Terms terms, Partition parts, ulong tile, Slots slots) {
  const ulong begin = tile * parts.tile, end = chunk_end(tile, parts.tile, terms.n);
  global uint* starts = starts_in(parts, tile);
  for (uint bucket = 0; bucket < parts.buckets + 2; ++bucket) starts[bucket] = 0;
  // Moving a bucket's terms takes its entry from the start of its run to that of the next.
  global uint* next = starts + 1;
  const bool moves = starts[-1] = count_runs(op, terms, parts, begin, end, slots, next);
  for (uint bucket = 0, sum = 0; bucket <= parts.buckets; ++bucket) {
    const uint before = sum;
    sum += next[bucket];
    next[bucket] = moves ? before : sum;
  }
  global Moved* moved = parts.moved + begin;
  for (ulong start = begin; moves && start < end; start += BLOCK) {
    const ulong count = min(end - start, (ulong)BLOCK);
    Block block;
    load_block(op, terms, start, count, &block);
#pragma unroll 4
    for (ulong k = 0; k < count; ++k) {
      global Moved* to = moved + next[block.bins[k] >> parts.shift]++;
      to->bin = block.bins[k];
      to->x = block.x[k];
#if HAS_POSITIONS
      to->position = block.positions[k];
#endif
    }
  }
}

// The block's bins are counted from their bucket's first.
INLINE void load_run(const Operands* op, Terms terms, Partition parts, bool is_moved, ulong start, ulong count,
                     Block* block) {
  if (is_moved) {
    // Vectors would have to gather the fields of a wider one, which is slower.
    _Pragma("clang loop vectorize_width(sizeof(Moved) == 8 ? 8 : 1) interleave_count(sizeof(Moved) == 8 ? 1 : 4)")
    for (ulong k = 0; k < count; ++k) {
      block->bins[k] = parts.moved[start + k].bin;
      block->x[k] = parts.moved[start + k].x;
#if HAS_POSITIONS
      block->positions[k] = parts.moved[start + k].position;
#endif
    }
  } else {
    prefetch_block(op, terms, start);
    load_block(op, terms, start, count, block);
  }
  OVER_BLOCK for (ulong k = 0; k < count; ++k) block->bins[k] &= (1u << parts.shift) - 1;
}

INLINE void take_slots(const Operands* op, Slots slots, Picked picked, ulong first_cell, Output output, ulong4 rule) {
  finish_block(op, (Owners){slots, 0, 1}, picked, first_cell, output, rule);
  OVER_PICKED(picked, totals_in(slots)[slot] = (Total){0})
  clear_rests(slots, picked);
}

// With so many bins for each term, it is quicker to go through the terms again than through all the slots.
#define SPARSITY 4

INLINE void add_bucket(const Operands* op, Terms terms, Partition parts, uint bucket, Slots slots, Output output,
                       ulong4 rule) {
  const ulong tiles = (terms.n + parts.tile - 1) / parts.tile;
  ulong earlier = 0, length = 0;
  ROLLED for (ulong tile = 0; tile < tiles; ++tile) {
    earlier += starts_in(parts, tile)[bucket];
    length += starts_in(parts, tile)[bucket + 1] - starts_in(parts, tile)[bucket];
  }
  slots.head->residue_end = earlier;
  slots.head->has_rests = false;
  const ulong first_cell = (ulong)bucket << parts.shift;
  const ulong cells = min(terms.all_bins - first_cell, (ulong)slots.room);
  // An empty slot leaves a table as it is, so there it is harmless to miss a bin, or to meet one again.
  const bool is_sparse = output.adds && length * SPARSITY < cells;

  ROLLED for (uint pass = 0; pass < (length == 0 ? 0 : 1 + is_sparse); ++pass) {
    ROLLED for (ulong tile = 0; tile < tiles; ++tile) {
      const global uint* starts = starts_in(parts, tile);
      const ulong end = tile * parts.tile + starts[bucket + 1];
      // The same part of the next tile's run is wanted soon.
      ulong ahead = tile + 1 < tiles ? (tile + 1) * parts.tile + starts_in(parts, tile + 1)[bucket] : 0;
      for (ulong start = tile * parts.tile + starts[bucket]; start < end; start += BLOCK, ahead += BLOCK) {
        const ulong count = min(end - start, (ulong)BLOCK);
        for (ulong k = 0; starts[-1] && k < count; k += PREFETCH_BYTES / sizeof(Moved)) {
          prefetch_later(parts.moved + ahead + k);
        }
        Block block;
        load_run(op, terms, parts, starts[-1], start, count, &block);
        if (pass == 1) {
          take_slots(op, slots, (Picked){true, block.bins, .count = count}, first_cell, output, rule);
          continue;
        }
        for (ulong k = 0; is_sparse && k < count; ++k) prefetch_later(result_at(op, first_cell + block.bins[k]));
        add_block(slots, &block, count);
      }
    }
  }
  for (ulong first = 0; !is_sparse && first < cells; first += BLOCK) {
    UNROLLED for (uint k = 0; k < BLOCK; k += PREFETCH_BYTES / sizeof(result_t)) {
      prefetch_later(result_at(op, first_cell + first + k + AHEAD_BYTES / sizeof(result_t)));
    }
    const Picked neighbours = {.first = first, .count = min(cells - first, (ulong)BLOCK)};
    take_slots(op, slots, neighbours, first_cell, output, rule);
  }
}

KERNEL add_in_buckets(OPERAND_PARAMETERS, DIRECT_PARAMETERS, uint buckets, ulong tile, global uint* table,
                      global Moved* moved, global ulong* filter) {
  const Operands op = OPERANDS;
  const Owners owners = OWNERS;
  const Slots slots = slots_of(owners, group_id());
  const Partition parts = {31 - clz(room), buckets, tile, table, moved};
  Terms terms = {n, all_bins, base, buckets * room};
#if FILTERS
  terms = add_lone_terms(&op, terms, !is_fault(earlier), filter);
#endif
  if (stages & FIRST_STAGE) {
    open_slots(slots);
    for (ulong k = group_id(); k * tile < terms.n; k += group_count()) sort_tile(&op, terms, parts, k, slots);
  }
  if (!(stages & SECOND_STAGE)) return;
  const Output output = start_second_stage(&op, owners, add, overflow, REPORT_ARGUMENTS);
  for (uint bucket = group_id(); bucket < buckets && !output.is_left_alone; bucket += group_count()) {
    add_bucket(&op, terms, parts, bucket, slots, output, rule);
  }
}
