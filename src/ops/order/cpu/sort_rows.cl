// Each work-item sorts some rows in scratch memory of its own: short ones eight at a time, a row in each lane
// of a sorting network, and others by their bytes.
#include "order/entry.cl"

#define LANES 8

// The words of the entries.
typedef struct {
  ulong8 words[sizeof(Entry) / sizeof(ulong)];
} Sorted;

INLINE void put_in_order(Sorted* a, Sorted* b) {
  const Sorted x = *a, y = *b;
#if TERM_SIZE == 8
  const long8 swaps = (y.words[0] < x.words[0]) | ((y.words[0] == x.words[0]) & (y.words[1] < x.words[1]));
#else
  const long8 swaps = y.words[0] < x.words[0];
#endif
  UNROLLED for (uint w = 0; w < sizeof(Entry) / sizeof(ulong); ++w) {
    a->words[w] = swaps ? y.words[w] : x.words[w];
    b->words[w] = swaps ? x.words[w] : y.words[w];
  }
}

#define SORTED_SPACE global
#include "order/network.cl"

INLINE void put_entry(global Sorted* sorted, uint lane, Entry entry) {
  global ulong* words = (global ulong*)sorted + lane;
#if TERM_SIZE == 8
  words[0] = entry.x;
  words[LANES] = entry.y;
#else
  words[0] = entry;
#endif
}

INLINE uint place_in(const global Sorted* sorted, uint lane) {
  return ((const global ulong*)(sorted + 1) - LANES)[lane];
}

INLINE void load_row(const Operands* op, Candidates from, bool are_given, Row row, global Entry* entries) {
  from.are_given = are_given;
  for (uint j = 0; j < row.length; ++j) entries[j] = load_entry(op, from, row, j);
}

// Returns whichever of the two rows ends up with the entries.
INLINE global Entry* sort_by_bytes(global Entry* from, global Entry* to, uint length) {
  uint cursors[TERM_SIZE][256] = {{0}};
  for (uint j = 0; j < length; ++j) {
    const Key key = key_of(from[j]);
    UNROLLED for (uint byte = 0; byte < TERM_SIZE; ++byte) ++cursors[byte][(uchar)(key >> 8 * byte)];
  }
  for (uint byte = 0; byte < TERM_SIZE; ++byte) {
    if (cursors[byte][(uchar)(key_of(from[0]) >> 8 * byte)] == length) continue;
    for (uint digit = 0, before = 0; digit < 256; ++digit) {
      const uint count = cursors[byte][digit];
      cursors[byte][digit] = before;
      before += count;
    }
    for (uint j = 0; j < length; ++j) to[cursors[byte][(uchar)(key_of(from[j]) >> 8 * byte)]++] = from[j];
    global Entry* sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

// `width` is that of the network, or 0 for none. `each` is then a multiple of LANES.
KERNEL sort_rows(OPERAND_PARAMETERS, CANDIDATE_PARAMETERS, RANKED_PARAMETERS, uint width, ulong each,
                 ulong room, global Entry* scratch) {
  const Operands op = OPERANDS;
  const Candidates from = CANDIDATES;
  const Ranked ranked = RANKED;
  const uint length = rows.length;
  global Entry* entries = scratch + group_id() * room;
  global Sorted* lanes = (global Sorted*)entries;
  const ulong end = chunk_end(group_id(), each, rows.count);
  for (ulong first = group_id() * each; first < end; first += width != 0 ? LANES : 1) {
    const global Entry* sorted = entries;
    if (width != 0) {
      for (uint lane = 0; lane < LANES; ++lane) {
        const Row row = row_at(rows, min(first + lane, end - 1));
        for (uint j = 0; j < width; ++j) put_entry(lanes + j, lane, load_entry(&op, from, row, j));
      }
      sort_by_network(lanes, width, width);
    } else {
      const Row row = row_at(rows, first);
      // One loop for both would make masked loads through a null pointer, which are very slow.
      from.are_given ? load_row(&op, from, true, row, entries) : load_row(&op, from, false, row, entries);
      sorted = sort_by_bytes(entries, entries + length, length);
    }
    for (ulong r = first; r < min(first + (width != 0 ? LANES : 1), end); ++r) {
      const Row row = row_at(rows, r), source = row_at(input, r), target = result_row(ranked, r);
      for (uint j = 0; j < kept; ++j) {
        const uint place = width != 0 ? place_in(lanes + j, r - first) : place_of(sorted[j]);
        deliver_ranked(&op, ranked, source, target, j, tag_of(from, row, place));
      }
    }
  }
}
