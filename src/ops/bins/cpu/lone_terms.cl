#pragma once
// Most floats that are added to a large table are alone in their bins, and one addition rounds those correctly.
// A hash table with chains finds the others. A *link* has the position of a chain's last term in its lower bits,
// and in the rest a Bloom filter of the chain's bins, so that few chains have to be followed.
#include "bins/cpu/blocks.cl"

typedef struct {
  // There are 2^(32 - shift) chains, and `shift` bits in a filter.
  uint shift;
  global uint* heads;
  // For each term, the link to those before it in its chain.
  global uint* links;
  // A bit for each term that shares its bin.
  global ulong* shared;
} Chains;

// Returns the two bits that stand for a bin in a filter.
INLINE uint filter_bits(uint bin, uint shift) {
  const uint hash = bin * 0x85ebca6bu;
  return 0x80000000u >> ((hash >> 24) * shift >> 8) | 0x80000000u >> ((hash >> 16 & 255) * shift >> 8);
}

// Returns a bit for each term whose bin may have been met before.
INLINE ulong link_block(Chains chains, const Block* block, ulong start, ulong count) {
  uint numbers[BLOCK], entries[BLOCK];
  const uint filter = ~(UINT_MAX >> chains.shift);
  OVER_BLOCK for (ulong k = 0; k < count; ++k) {
    numbers[k] = block->bins[k] * 0x9e3779b1u >> chains.shift;
    entries[k] = filter_bits(block->bins[k], chains.shift) | (uint)(start + k);
  }
  global uint* links = chains.links + start;
#pragma unroll 4
  for (ulong k = 0; k < count; ++k) {
    global uint* head = chains.heads + numbers[k];
    *head = (links[k] = *head) & filter | entries[k];
  }
  ulong suspects = 0;
  OVER_BLOCK for (ulong k = 0; k < count; ++k) suspects |= (ulong)((~links[k] & entries[k] & filter) == 0) << k;
  return suspects;
}

// Marks a term and the last one before it in its bin, if there is one. Returns the number of steps.
INLINE uint follow_chain(const Operands* op, Terms terms, Chains chains, uint position, uint bin) {
  const uint bits = filter_bits(bin, chains.shift);
  uint steps = 0;
  for (uint link = chains.links[position]; (~link & bits) == 0; ++steps) {
    const uint earlier = link & UINT_MAX >> chains.shift;
    index_t index;
    index_load(op, earlier, &index);
    if ((Bin)index - terms.base == bin) {
      chains.shared[earlier / BLOCK] |= 1ul << earlier % BLOCK;
      chains.shared[position / BLOCK] |= 1ul << position % BLOCK;
      break;
    }
    link = chains.links[earlier];
  }
  return steps;
}

// False if a term has no bin, or if the bins crowd into so few chains that following them would take too long.
INLINE bool find_shared_bins(const Operands* op, Terms terms, Chains chains) {
  for (ulong k = 0; k <= UINT_MAX >> chains.shift; ++k) chains.heads[k] = 0;
  ulong steps = 0;
  for (ulong start = 0; start < terms.n; start += BLOCK) {
    const ulong count = min(terms.n - start, (ulong)BLOCK);
    prefetch_block(op, terms, start);
    Block block;
    load_block(op, terms, start, count, &block);
    uint highest = 0;
    OVER_BLOCK for (ulong k = 0; k < count; ++k) highest = max(highest, block.bins[k]);
    if (highest == terms.no_bin || steps > 2 * terms.n) return false;
    chains.shared[start / BLOCK] = 0;
    for (ulong suspects = link_block(chains, &block, start, count); suspects != 0; suspects &= suspects - 1) {
      steps += follow_chain(op, terms, chains, start + first_of(suspects), block.bins[first_of(suspects)]);
    }
  }
  return true;
}

// Adds the lone terms, of at most 2^24, and returns the others. `space` has 8 bytes for each block, and 12
// for each term.
INLINE Terms add_lone_terms(const Operands* op, Terms terms, bool may_write, global ulong* space) {
  // The list takes the place of the links, once those are done with.
  global uint* left = (global uint*)(space + (terms.n + BLOCK - 1) / BLOCK);
  const Chains chains = {clz((uint)(terms.n - 1) | 1), left + terms.n, left, space};
  may_write = may_write && find_shared_bins(op, terms, chains);
  uint listed = 0;
  for (; !may_write && listed < terms.n; ++listed) left[listed] = listed;
  for (ulong start = 0; may_write && start < terms.n; start += BLOCK) {
    const ulong count = min(terms.n - start, (ulong)BLOCK);
    const ulong ahead = min(start + BLOCK, terms.n - count);
    ulong others = chains.shared[start / BLOCK];
    // Adding zero for the others saves a branch that cannot be foretold.
    term_t x[BLOCK];
    OVER_BLOCK for (ulong k = 0; k < count; ++k) {
      term_load(op, start + k, x + k);
      x[k] = (others >> k & 1) != 0 ? 0 : x[k];
    }
#pragma unroll 4
    for (ulong k = 0; k < count; ++k) {
      index_t index;
      index_load(op, ahead + k, &index);
      prefetch_line(result_at(op, (Bin)index - terms.base));
      index_load(op, start + k, &index);
      global result_t* cell = result_at(op, (Bin)index - terms.base);
      const result_t total = result_encode(term_decode(x[k]) + result_decode(*cell));
      if (UNLIKELY(result_unsigned(total) - 1 >= RESULT_INFINITY - 1)) {
        others |= 1ul << k;
      } else {
        *cell = total;
      }
    }
    for (; others != 0; others &= others - 1) left[listed++] = start + first_of(others);
  }
  terms.n = listed;
  terms.left = left;
  return terms;
}
