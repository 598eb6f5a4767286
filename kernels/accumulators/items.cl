#pragma once
// An accumulator takes a work-item's items several at a time. A packet has neighbouring terms of one result,
// or a term for each of COLUMNS results.
#define TERMS (ITEMS / COLUMNS)

// How far term k lies beyond the first, if each row of packets lies `step` beyond the one before.
INLINE uint term_offset(uint k, uint step) { return k / (PACKET / COLUMNS) * step + k % (PACKET / COLUMNS); }
