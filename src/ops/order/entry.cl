#pragma once
// A key with its place in its row, which breaks ties.
#include "order/ranking.cl"

#if TERM_SIZE == 8
typedef ulong2 Entry;
INLINE Entry entry_of(Key key, uint place) { return (ulong2)(key, place); }
INLINE Key key_of(Entry entry) { return entry.x; }
INLINE uint place_of(Entry entry) { return entry.y; }
INLINE bool precedes(Entry a, Entry b) { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }
#else
typedef ulong Entry;
INLINE Entry entry_of(Key key, uint place) { return upsample(key, place); }
INLINE Key key_of(Entry entry) { return entry >> 32; }
INLINE uint place_of(Entry entry) { return entry; }
INLINE bool precedes(Entry a, Entry b) { return a < b; }
#endif

// Places with no key come last, as long as they do in the row too.
INLINE Entry load_entry(const Operands* op, Candidates from, Row row, uint j) {
  Key key = 0;
  return entry_of(j < row.length && load_candidate(op, from, row, j, &key) ? key : NO_KEY, j);
}
