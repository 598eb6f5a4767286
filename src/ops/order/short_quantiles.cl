// A team takes each segment that it can hold, and lists the longer ones for a later launch. A list starts
// with its length.
#include "order/quantile.cl"
#include "order/team.cl"

INLINE Range load_keys(const Operands* op, ulong first, ulong step, uint length, uint used, Key* keys) {
  Range range = no_range();
  first += member_id() * step;
  FOR_KEYS(k, used) {
    Key key = 0;
    const bool present = k * TEAM + member_id() < length && load_key(op, first + k * TEAM * step, &key);
    keys[k] = include_key(&range, key, present);
  }
  return range;
}

// Without `listed` it takes all segments.
KERNEL short_quantiles(OPERAND_PARAMETERS, Query query, const global Fault* fault, const global ulong* listed,
                       global ulong* longer) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  const ulong tasks = listed != 0 ? listed[0] : query.rows.count;
  for (ulong first = (ulong)group_id() * TEAMS; first < tasks; first += (ulong)group_count() * TEAMS) {
    const ulong task = min(first + local_id() / TEAM, tasks - 1);
    const bool leads = member_id() == 0 && task == first + local_id() / TEAM;
    const ulong s = listed != 0 ? listed[1 + task] : task;
    const Row row = segment_at(&op, query.rows, s, fault);
    const bool fits = row.length <= TEAM * KEYS;
    if (leads && !fits) longer[1 + atomic_inc((global uint*)longer)] = s;

    const uint length = fits ? row.length : 0;
    const uint used = keys_used(length);
    Key keys[KEYS];
    const Range own = row.step == 1 ? load_keys(&op, row.first, 1, length, used, keys)
                                    : load_keys(&op, row.first, row.step, length, used, keys);
    const Range range = team_range(own, &space);
    const uint rank = virtual_index(range.count, query.q).rank;
    const Neighbours found = keys_of_rank(keys, used, range, rank, &space);
    if (leads && fits) deliver(&op, query, s, range.count, found.lower, found.upper, range.high);
  }
}

KERNEL clear_lists(OPERAND_PARAMETERS, global ulong* first, global ulong* second, global ulong* third,
                   global uint* chunk_count) {
  if (local_id() == 0) *first = *second = *third = *chunk_count = 0;
}
