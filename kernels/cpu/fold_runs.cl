#pragma once
// A reduction by keys in blocks: a block's tails are found together, rather than by a branch for each key.
#include "cpu/fold_blocks.cl"

#define REDUCES_RUNS (COUNTS_TAILS && !IN_LIMBS && CUT_IS_ARRAY && TERM_IS_ARRAY && TERM_SIZE <= 32)
#if REDUCES_RUNS
// A bit for each tail, in a block that is not the input's last.
INLINE uint tails_of_block(const Operands* op, ulong i) {
  uint tails = 0;
  WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) tails |= (uint)is_inner_tail(op, i + k) << k;
  return tails;
}

INLINE void store_run(const Operands* op, ulong slot, ulong tail, result_t y) {
  cut_t key;
  cut_load(op, tail, &key);
  keys_store(op, slot, canonical_key(key));
  result_store(op, slot, y);
}

// For a block in which every element is a tail.
INLINE void close_each(const Operands* op, const Job* job, ulong i, Total* total, ulong slot) {
  cut_t keys[FOLD_BLOCK];
  result_t results[FOLD_BLOCK];
  WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) {
    term_t x;
    term_load(op, i + k, &x);
#if SUMS_BLOCKS && TERM_SIZE == RESULT_SIZE
    results[k] = term_unsigned(x) != 0 ? x : 0;
#else
    results[k] = result_of(combine(no_total(), total_of(x, true, job->base)), job->base);
#endif
    cut_load(op, i + k, &keys[k]);
  }
  take_element(op, job, total, i, false);
  WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) keys_store(op, slot + k, canonical_key(keys[k]));
  WHOLE_BLOCK for (uint k = 0; k < FOLD_BLOCK; ++k) result_store(op, slot + k, results[k]);
  result_store(op, slot, result_of(*total, job->base));
  start_total(total);
}

// Writes the runs that end in a block, for which there is room. False if it leaves them to walk_chunk.
#if SUMS_BLOCKS
INLINE bool close_runs(const Operands* op, const Job* job, ulong i, uint tails, Total* total, ulong slot) {
  Block block;
  if (!load_block(op, job, i, &block)) return false;
  long through[PARTS] = {0};
  UNROLLED for (uint k = 0; k < FOLD_BLOCK; ++k) {
    UNROLLED for (uint p = 0; p < PARTS; ++p) block.parts[p][k] = through[p] += block.parts[p][k];
  }

  // Only the first run has terms in earlier blocks.
  long closed[PARTS], sums[PARTS];
  UNROLLED for (uint p = 0; p < PARTS; ++p) closed[p] = block.parts[p][lowest_bit(tails)];
  const Fixed first = add_fixed(*total, fixed_of_parts(job, &block, closed));
  store_run(op, slot, i + lowest_bit(tails), round_fixed(first, job->base));
  while ((tails &= tails - 1) != 0) {
    const uint k = lowest_bit(tails);
    UNROLLED for (uint p = 0; p < PARTS; ++p) {
      sums[p] = block.parts[p][k] - closed[p];
      closed[p] = block.parts[p][k];
    }
    store_run(op, ++slot, i + k, result_of_parts(job, &block, sums));
  }
  UNROLLED for (uint p = 0; p < PARTS; ++p) sums[p] = through[p] - closed[p];
  *total = fixed_of_parts(job, &block, sums);
  return true;
}
#else
INLINE bool close_runs(const Operands* op, const Job* job, ulong i, uint tails, Total* total, ulong slot) {
  Total prefixes[FOLD_BLOCK];
  UNROLLED for (uint k = 0; k < FOLD_BLOCK; ++k) {
    take_element(op, job, total, i + k, false);
    prefixes[k] = *total;
    *total = (tails >> k & 1) != 0 ? no_total() : *total;
  }
  for (; tails != 0; tails &= tails - 1) {
    store_run(op, slot++, i + lowest_bit(tails), result_of(prefixes[lowest_bit(tails)], job->base));
  }
  return true;
}
#endif

// As walk_chunk.
INLINE ulong reduce_runs(const Operands* op, const Job* job, ulong i, ulong end, Total* total, ulong slot) {
  for (; i < end; i += FOLD_BLOCK) {
    const bool is_whole = i + FOLD_BLOCK < end;
    const uint tails = is_whole ? tails_of_block(op, i) : 0;
    const bool fits = is_whole && slot + popcount(tails) <= job->slots;
    if (is_whole && tails == 0) {
      take_block(op, job, total, i);
    } else if (fits && tails == UINT_MAX) {
      close_each(op, job, i, total, slot);
      slot += FOLD_BLOCK;
    } else if (fits && close_runs(op, job, i, tails, total, slot)) {
      slot += popcount(tails);
    } else {
      slot = walk_chunk(op, job, i, min(i + FOLD_BLOCK, end), total, slot);
    }
  }
  return slot;
}
#endif
