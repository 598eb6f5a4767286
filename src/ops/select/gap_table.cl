#pragma once
// A table that leads across long stretches of absent elements. Level 0 has an entry for each GAP_BLOCK
// positions, and each further level for that many entries of the one below. An entry is one more than the
// last position in it that is present, or else 0. Word 0 is the length of level 0, and the levels follow.

INLINE ulong blocks_of(ulong count) { return (count + GAP_BLOCK - 1) / GAP_BLOCK; }

// What the entries of the blocks before `block` would hold if they were one.
INLINE ulong end_before_block(const global ulong* table, ulong block) {
  // An input of one block has no table.
  if (block == 0) return 0;
  const global ulong* level = table + 1;
  for (ulong length = table[0]; block > 0; level += length, length = blocks_of(length), block /= GAP_BLOCK) {
    while (block % GAP_BLOCK != 0) {
      if (level[--block] != 0) return level[block];
    }
  }
  return 0;
}
