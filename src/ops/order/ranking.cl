#pragma once
// What the kernels that rank the elements of rows share. The least key comes first.
#include "order/rows.cl"

// The rows of the input, or else of keys that an earlier launch has left. Each of those has a tag, which
// says where it came from, or is -1 if there is no key.
typedef struct {
  Rows rows;
  // All ones to put the input's greatest elements first.
  Key flip;
  bool are_given;
  const global Key* keys;
  const global long* tags;
} Candidates;

#define CANDIDATE_PARAMETERS \
  Rows rows, uint descending, const global Key *given_keys, const global long *given_tags
// A program that would be long with code for both may be made for one.
#ifndef KEYS_ARE_GIVEN
#define KEYS_ARE_GIVEN (given_keys != 0)
#endif
#define CANDIDATES {rows, descending ? HIGHEST_ORDER : 0, KEYS_ARE_GIVEN, given_keys, given_tags}

INLINE bool load_candidate(const Operands* op, Candidates from, Row row, ulong j, Key* key) {
  if (from.are_given) {
    *key = from.keys[row.first + j];
    return from.tags[row.first + j] >= 0;
  }
  const bool present = load_key(op, row.first + j * row.step, key);
  *key ^= from.flip;
  return present;
}

INLINE long tag_of(Candidates from, Row row, ulong j) {
  return from.are_given ? from.tags[row.first + j] : j;
}

// Whether load_packet may be called for j, if that is a multiple of PACKET.
INLINE bool has_packets(Candidates from, Row row) {
  return !from.are_given && row.step == 1 && (GROUP == 1 || row.first % PACKET == 0);
}

INLINE uint load_packet(const Operands* op, Candidates from, Row row, ulong j, Key* keys) {
  term_t x[PACKET];
  const uint present = term_load_packet(op, row.first + j, x);
  UNROLLED for (uint k = 0; k < PACKET; ++k) keys[k] = order_of(x[k]) ^ from.flip;
  return present;
}

// The results have the input's shape, with another length along the axis. Either array may be null.
typedef struct {
  Rows input;
  ulong length;
  global term_t* values;
  global long* positions;
} Ranked;

#define RANKED_PARAMETERS \
  Rows input, ulong kept, global term_t *values, ulong values_offset, global long *positions
#define RANKED {input, kept, values != 0 ? values + values_offset : values, positions}

// `from` and `to` are the same row of the input and of the results. `position` may be -1.
INLINE void deliver_ranked(const Operands* op, Ranked ranked, Row from, Row to, ulong rank, long position) {
  term_t x = 0;
  const bool present = position >= 0 && term_load(op, from.first + position * from.step, &x);
#if TERM_IS_FLOAT
  if (!present) x = TERM_NAN;
#endif
  if (ranked.values != 0) ranked.values[to.first + rank * to.step] = x;
  if (ranked.positions != 0) ranked.positions[to.first + rank * to.step] = present ? position : -1;
}

INLINE Row result_row(Ranked ranked, ulong r) {
  return row_at((Rows){ranked.input.count, ranked.length, ranked.input.inner}, r);
}
