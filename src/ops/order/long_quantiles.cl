// Radix selection in segments that no team can hold. Each round counts the keys of a range by their leading
// digit, and narrows the range to the digit that has the rank. Once a team can hold what is in the range,
// that is gathered and the remaining rounds are idle. A group takes a chunk of a segment, or a whole search.
#include "order/quantile.cl"
#include "order/team.cl"
#include "platform/atomics.cl"

#define DIGITS (1 << DIGIT_BITS)

enum { COUNTING, GATHERING, FOUND };

// src/ops/order/selection.cpp knows its size.
typedef struct {
  Row row;
  ulong segment;
  // How many elements the segment has.
  ulong count;
  // The keys from `low` to `high` include the one sought, which has this rank among the `inside` of them.
  ulong low;
  ulong high;
  ulong rank;
  ulong inside;
  uint first_chunk;
  uint chunks;
  uint stage;
  uint gathered;
} Search;

// How many searches and chunks there are. For rows the host knows both.
INLINE bool is_search(const global ulong* listed) { return listed == 0 || group_id() < listed[0]; }
INLINE bool is_chunk(const global uint* chunk_count) { return chunk_count == 0 || group_id() < *chunk_count; }

// `owners` gets each chunk's search.
KERNEL start_searches(OPERAND_PARAMETERS, Query query, const global Fault* fault, const global ulong* listed,
                      ulong chunk, global uint* chunk_count, global Search* searches, global uint* owners) {
  const Operands op = OPERANDS;
  local uint first_chunk;
  const bool is_busy = is_search(listed);
  const ulong s = listed != 0 && is_busy ? listed[1 + group_id()] : group_id();
  const Row row = is_busy ? segment_at(&op, query.rows, s, fault) : (Row){0, 1, 0};
  const uint chunks = (row.length + chunk - 1) / chunk;
  if (is_busy && local_id() == 0) {
    first_chunk = listed != 0 ? atomic_add(chunk_count, chunks) : group_id() * chunks;
    searches[group_id()] = (Search){row, s, 0, 0, HIGHEST_ORDER, 0, 0, first_chunk, chunks, COUNTING, 0};
  }
  local_barrier();
  for (uint c = local_id(); c < chunks; c += GROUP) owners[first_chunk + c] = group_id();
}

// A chunk: the positions `first + j * step`, for j from `begin` up to `end`.
typedef struct {
  uint search;
  Key low;
  Key width;
  ulong first;
  ulong step;
  ulong begin;
  ulong end;
} Share;

// It is empty unless the search is at this stage.
INLINE Share share_of(uint stage, ulong chunk, const global uint* chunk_count, const global Search* searches,
                      const global uint* owners) {
  if (!is_chunk(chunk_count) || searches[owners[group_id()]].stage != stage) return (Share){0};
  const global Search* search = searches + owners[group_id()];
  const Row row = search->row;
  const ulong c = group_id() - search->first_chunk;
  // Packets must be aligned, so those of a row in one piece are counted from before its start.
  const ulong lead = row.step == 1 ? row.first % PACKET : 0;
  return (Share){owners[group_id()], search->low, search->high - search->low, row.first - lead, row.step,
                 c == 0 ? lead : c * chunk, c + 1 == search->chunks ? lead + row.length : (c + 1) * chunk};
}

INLINE uint digit_shift(Key width) { return max(8 * (int)sizeof(Key) - (int)clz(width) - DIGIT_BITS, 0); }

// These define count_share, which returns this work-item's ends of the keys in the range, and gather_share,
// which returns its least key above the range.
#if GROUP == 1
#include "order/cpu/shares.cl"
#else
#include "order/gpu/shares.cl"
#endif

// `bins` has zeros for each search. `ends` gets each chunk's least and greatest key in the range.
KERNEL count_keys(OPERAND_PARAMETERS, ulong chunk, const global uint* chunk_count,
                  const global Search* searches, const global uint* owners, global long* bins,
                  global Key* ends) {
  const Operands op = OPERANDS;
  // The last is for keys outside the range, where a condition would cost each a branch.
  local uint counters[DIGITS + 1];
  local TeamSpace space;
  const Share share = share_of(COUNTING, chunk, chunk_count, searches, owners);
  RETURN_IF_IDLE(share.end == 0);
  for (uint digit = local_id(); digit <= DIGITS; digit += GROUP) counters[digit] = 0;
  local_barrier();
  const Range own = count_share(&op, share, counters);
  const Key low = team_min(own.low, &space);
  const Key high = team_max(own.high, &space);
  local_barrier();
  if (share.end != 0 && local_id() == 0) {
    ends[2 * (ulong)group_id()] = low;
    ends[2 * (ulong)group_id() + 1] = high;
  }
  for (uint digit = local_id(); digit < DIGITS; digit += GROUP) {
    if (counters[digit] != 0) add_to_global(bins + (ulong)share.search * DIGITS + digit, counters[digit]);
  }
}

typedef ulong Prefix;
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b; }
#include "collectives/group_scan.cl"

#define DIGITS_EACH ((DIGITS + GROUP - 1) / GROUP)

// The least and the greatest of the `ends` of the search's chunks.
INLINE Range ends_of(Search search, const global Key* ends, local TeamSpace* space) {
  Range own = no_range();
  for (uint c = local_id(); c < search.chunks; c += GROUP) {
    own.low = min(own.low, ends[2 * ((ulong)search.first_chunk + c)]);
    own.high = max(own.high, ends[2 * ((ulong)search.first_chunk + c) + 1]);
  }
  const Key low = team_min(own.low, space);
  return (Range){low, team_max(own.high, space), 0};
}

// It puts the zeros of `bins` back.
KERNEL narrow_searches(OPERAND_PARAMETERS, Query query, const global ulong* listed, uint is_first,
                       global Search* searches, global long* bins, const global Key* ends) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  local GroupScanSpace scan_space;
  const bool is_busy = is_search(listed) && searches[group_id()].stage == COUNTING;
  RETURN_IF_IDLE(!is_busy);
  Search search = {{0}};
  if (is_busy) search = searches[group_id()];
  global long* counts = bins + (ulong)group_id() * DIGITS;
  const uint first = local_id() * DIGITS_EACH;
  const uint end = is_busy ? min(first + DIGITS_EACH, (uint)DIGITS) : 0;
  ulong own = 0;
  for (uint digit = first; digit < end; ++digit) own += counts[digit];
  ulong total;
  ulong before = group_exclusive_scan(own, &total, &scan_space);
  const Range seen = ends_of(search, ends, &space);
  barrier(CLK_GLOBAL_MEM_FENCE);

  if (is_first) search.count = total;
  const VirtualIndex index = virtual_index(search.count, query.q);
  if (is_first) search.rank = index.rank;
  const bool is_settled = total == 0 || is_nan_key(seen.high);
  if (is_settled) search.low = search.high = seen.high;
  bool has_rank = is_settled && is_busy && local_id() == 0;
  const uint shift = digit_shift(search.high - search.low);
  for (uint digit = first; digit < end; ++digit) {
    const ulong count = counts[digit];
    counts[digit] = 0;
    if (!is_settled && !has_rank && before <= search.rank && search.rank - before < count) {
      const Key low = search.low + ((Key)digit << shift);
      search.low = max(low, seen.low);
      search.high = low + min(((Key)1 << shift) - 1, seen.high - low);
      search.rank -= before;
      search.inside = count;
      has_rank = true;
    }
    before += count;
  }
  if (!has_rank) return;
  const bool is_one_key = search.low == search.high;
  if (is_one_key || search.inside <= TEAM * KEYS) search.stage = GATHERING;
  if (is_settled || (is_one_key && (index.fraction == 0 || search.rank + 1 < search.inside))) {
    search.stage = FOUND;
  }
  searches[group_id()] = search;
}

// Copies the keys in the range, unless they are all equal. `ends` gets each chunk's least key above it.
KERNEL gather_keys(OPERAND_PARAMETERS, ulong chunk, const global uint* chunk_count, global Search* searches,
                   const global uint* owners, global Key* gathered, global Key* ends) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  const Share share = share_of(GATHERING, chunk, chunk_count, searches, owners);
  RETURN_IF_IDLE(share.end == 0);
  const Key own = gather_share(&op, share, &searches[share.search].gathered,
                               gathered + (ulong)share.search * (TEAM * KEYS));
  const Key above = team_min(own, &space);
  if (share.end != 0 && local_id() == 0) ends[2 * (ulong)group_id()] = above;
}

KERNEL finish_searches(OPERAND_PARAMETERS, Query query, const global ulong* listed,
                       const global Search* searches, const global Key* gathered, const global Key* ends) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  const bool is_busy = is_search(listed);
  RETURN_IF_IDLE(!is_busy);
  Search search = {{0}};
  if (is_busy) search = searches[group_id()];
  const Key above = ends_of(search, ends, &space).low;

  const uint used = keys_used(search.gathered);
  Key keys[KEYS];
  FOR_KEYS(k, used) {
    const uint j = k * TEAM + member_id();
    keys[k] = j < search.gathered ? gathered[(ulong)group_id() * (TEAM * KEYS) + j] : NO_KEY;
  }
  const Range range = {search.low, search.high, search.gathered};
  Neighbours found = keys_of_rank(keys, used, range, search.gathered != 0 ? search.rank : 0, &space);
  if (search.gathered == 0) found.lower = found.upper = search.low;
  if (search.stage != FOUND && search.rank + 1 == search.inside) found.upper = above;
  if (is_busy && local_id() == 0) {
    deliver(&op, query, search.segment, search.count, found.lower, found.upper, found.lower);
  }
}
