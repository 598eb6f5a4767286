// The `wanted` least keys of each row, in their order in the row, with the first among equals. A team holds
// a row, and each member has a stretch of it.
#include "collectives/scan_counts.cl"
#include "order/ranking.cl"
#include "order/team.cl"

// Which of a work-item's keys are there.
#if GROUP == 1
typedef uchar Presence[KEYS];
INLINE void note(uchar* presence, uint k, bool present) { presence[k] = present; }
INLINE bool is_there(const uchar* presence, uint k) { return presence[k]; }
#else
typedef uint Presence[1];
INLINE void note(uint* presence, uint k, bool present) {
  *presence = (k == 0 ? 0 : *presence) | (uint)present << k;
}
INLINE bool is_there(const uint* presence, uint k) { return has_bit(*presence, k); }
#endif

INLINE uint team_exclusive_scan(uint value, uint* total, local TeamSpace* space, local GroupScanSpace* scan) {
#if TEAM > WARP
  const uint before = group_exclusive_scan(value, total, scan);
  local_barrier();
  return before;
#else
  *total = team_count(value, space);
  uint through = value;
  UNROLLED for (uint distance = 1; distance < TEAM; distance *= 2) {
    const uint earlier = shuffle_up(through, distance);
    if (member_id() >= distance) through += earlier;
  }
  return through - value;
#endif
}

INLINE Range load_stretch(const Operands* op, Candidates from, Row row, uint used, Key* keys,
                          Presence presence) {
  Range range = no_range();
  const uint first = member_id() * used;
#if GROUP > 1 && PACKET <= BATCH
  if (has_packets(from, row) && row.length % PACKET == 0) {
    uint present = 0;
    FOR_KEYS(k, used) {
      if (k % PACKET == 0) {
        UNROLLED for (uint lane = 0; lane < PACKET; ++lane) keys[k + lane] = 0;
        present = first + k < row.length ? load_packet(op, from, row, first + k, keys + k) : 0;
      }
      note(presence, k, has_bit(present, k % PACKET));
      keys[k] = include_key(&range, keys[k], has_bit(present, k % PACKET));
    }
    return range;
  }
#endif
  FOR_KEYS(k, used) {
    Key key = 0;
    const bool present = first + k < row.length && load_candidate(op, from, row, first + k, &key);
    note(presence, k, present);
    keys[k] = include_key(&range, key, present);
  }
  return range;
}

KERNEL short_top(OPERAND_PARAMETERS, CANDIDATE_PARAMETERS, uint wanted, global Key* chosen_keys,
                 global long* chosen_tags) {
  const Operands op = OPERANDS;
  const Candidates from = CANDIDATES;
  local TeamSpace space;
  local GroupScanSpace scan_space;
  const uint used = keys_used(rows.length);
  for (ulong first = (ulong)group_id() * TEAMS; first < rows.count; first += (ulong)group_count() * TEAMS) {
    const ulong r = min(first + local_id() / TEAM, rows.count - 1);
    const Row row = row_at(rows, r);
    Key keys[KEYS];
    Presence presence;
    // A CPU's compiler makes vectors of the loads once it knows that they are plain.
    const Range own = GROUP == 1 && has_packets(from, row)
                          ? load_stretch(&op, (Candidates){rows, from.flip, false, 0, 0},
                                         (Row){row.first, 1, row.length}, used, keys, presence)
                          : load_stretch(&op, from, row, used, keys, presence);
    const Range all = team_range(own, &space);
    const Key last = bisect(keys, used, all, wanted, &space).high;

    // One scan serves two counts: of the keys below the last, and above those bits of the keys equal to it.
    uint counts = 0;
    FOR_KEYS(k, used) counts += keys[k] < last ? 1 : (keys[k] == last && is_there(presence, k) ? 1 << 16 : 0);
    uint totals;
    const uint before = team_exclusive_scan(counts, &totals, &space, &scan_space);
    const uint ties = wanted - (ushort)totals;
    uint tie = before >> 16;
    ulong slot = r * wanted + (ushort)before + min(tie, ties);
    const bool is_own = r == first + local_id() / TEAM;
    FOR_KEYS(k, is_own && counts != 0 ? used : 0) {
      if (keys[k] > last || (keys[k] == last && !(is_there(presence, k) && tie++ < ties))) continue;
      chosen_keys[slot] = keys[k];
      chosen_tags[slot++] = tag_of(from, row, member_id() * used + k);
    }
    for (uint j = all.count + member_id(); is_own && j < wanted; j += TEAM) {
      chosen_keys[r * wanted + j] = NO_KEY;
      chosen_tags[r * wanted + j] = -1;
    }
  }
}
