// The unrounded totals of an accumulator. See src/stream/planes.hpp.
#include "exact/flag_counts.cl"

typedef struct {
  // Null stands for zeros.
  const global long* words;
  uint first_limb;
  uint end_limb;
} Planes;

INLINE long word_of(Planes planes, uint limb, ulong cells, ulong cell) {
  const bool held = planes.words != 0 && limb >= planes.first_limb && limb < planes.end_limb;
  return held ? planes.words[(1 + limb - planes.first_limb) * cells + cell] : 0;
}

// Adds two sets of planes into a third that spans them, and passes the carries up.
KERNEL combine_planes(ulong cells, ulong chunk, const global long* a_words, uint a_first, uint a_end,
                      const global long* b_words, uint b_first, uint b_end, global long* words, uint first,
                      uint end, uint is_exact) {
  const Planes a = {a_words, a_first, a_end};
  const Planes b = {b_words, b_first, b_end};
  const ulong end_cell = chunk_end(group_id(), chunk, cells);
  for (ulong cell = group_id() * chunk + local_id(); cell < end_cell; cell += GROUP) {
    const ulong head = (ulong)(a_words != 0 ? a_words[cell] : 0) + (b_words != 0 ? b_words[cell] : 0);
    words[cell] = is_exact ? counts_of(flags_of(head)) : head;
    long carry = 0;
    for (uint limb = first; limb < end; ++limb) {
      const long value = word_of(a, limb, cells, cell) + word_of(b, limb, cells, cell) + carry;
      const long kept = limb + 1 < end ? (int)value : value;
      words[(1 + limb - first) * cells + cell] = kept;
      carry = (value - kept) >> 32;
    }
  }
}
