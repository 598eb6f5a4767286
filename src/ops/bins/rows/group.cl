// A counting sort of positions by bin. The order within a bin varies, which no result depends on, and bins
// lie in any order, which spares a scan of all their counts. A slot is a bin or, if SPARSE, the position that
// has claimed one.
#include "bins/claims.cl"
#include "bins/rows/tasks.cl"
#include "bins/status.cl"
#include "collectives/scan_counts.cl"

#define NO_SLOT UINT_MAX

// All zeros before and after a call.
typedef struct {
  uint bad_block;
  uint entries;
  uint long_bins;
  uint pieces;
  uint ticket;
  uint of_slot[1];
} Counts;

// A tile counts its commonest slots here first, since atomics on one word of global memory take turns.
typedef struct {
  uint owners[TILE];
  uint counts[TILE];
} CountCache;

// Gives each position its slot, and its rank among the slot's positions.
INLINE void rank_tile(const Operands* op, ulong start, ulong n, ulong all_bins, uint base, Claims claims,
                      global Counts* counts, global uint2* ranks, local CountCache* cache) {
  global uint* of_slot = counts->of_slot;
  Bin bins[ITEMS];
  uint bad_block = 0;
  load_bins(op, start, n, all_bins, base, bins, &bad_block);
  if (bad_block != 0) atomic_max(&counts->bad_block, bad_block);
  uint2 own[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    own[k] = (uint2)((uint)bins[k], 0);
    if (SPARSE && bins[k] != NO_BIN) own[k].x = claim_bin(op, claims, bins[k], base, start + item_offset(k), true);
  }
#if GROUP == 1 && IN_ONE_LAUNCH
  UNROLLED for (uint k = 0; k < ITEMS; ++k) own[k].y = own[k].x != NO_SLOT ? of_slot[own[k].x]++ : 0;
#else
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    cache->owners[item_offset(k)] = NO_SLOT;
    cache->counts[item_offset(k)] = 0;
  }
  local_barrier();
  uint cached = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint slot = own[k].x;
    if (slot == NO_SLOT) continue;
    cached |= (uint)claim(&cache->owners[slot % TILE], NO_SLOT, slot) << k;
    own[k].y = has_bit(cached, k) ? atomic_inc(&cache->counts[slot % TILE]) : atomic_inc(of_slot + slot);
  }
  local_barrier();
  uint before[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint slot = cache->owners[item_offset(k)];
    before[k] = slot != NO_SLOT ? atomic_add(of_slot + slot, cache->counts[item_offset(k)]) : 0;
  }
  UNROLLED for (uint k = 0; k < ITEMS; ++k) cache->counts[item_offset(k)] = before[k];
  local_barrier();
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    own[k].y += has_bit(cached, k) ? cache->counts[own[k].x % TILE] : 0;
  }
#endif
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    if (start + item_offset(k) < n) ranks[start + item_offset(k)] = own[k];
  }
}

typedef struct {
  GroupScanSpace scan;
  uint first_entry;
} RoomSpace;

// Gives each slot of a tile its room among the entries, and so its task.
INLINE void make_room(const Operands* op, ulong start, uint slots, uint base, uint piece_length,
                      Claims claims, global Counts* counts, global RowTask* tasks, global LongBins* long_bins,
                      local RoomSpace* space) {
  global uint* of_slot = counts->of_slot;
  uint own[ITEMS];
  uint sum = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    own[k] = start + item_offset(k) < slots ? of_slot[start + item_offset(k)] : 0;
    sum += own[k];
  }
  uint all;
  uint first = group_exclusive_scan(sum, &all, &space->scan);
  if (local_id() == 0) space->first_entry = atomic_add(&counts->entries, all);
  local_barrier();
  first += space->first_entry;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const ulong slot = start + item_offset(k);
    if (slot >= slots) continue;
    RowTask task = {first, own[k], SPARSE ? release_claim(op, claims, base, slot, slots) : slot};
    if (own[k] > piece_length) {
      const uint number = atomic_inc(&counts->long_bins);
      const uint first_piece = atomic_add(&counts->pieces, (own[k] - 1) / piece_length + 1);
      global LongBin* list = long_bins->list;
      list[number] = (LongBin){task.bin, own[k], first_piece};
      task.count = IS_LONG | number;
    }
    tasks[slot] = task;
    if (own[k] != 0) of_slot[slot] = 0;
    first += own[k];
  }
}

// Writes each position of a tile to its entry. One that starts a piece also describes that.
INLINE void place_tile(ulong start, ulong n, uint piece_length, const global uint2* ranks,
                       const global RowTask* tasks, const global LongBins* long_bins, global RowTask* pieces,
                       global uint* order) {
  uint2 own[ITEMS];
  uint2 rooms[ITEMS];
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    own[k] = start + item_offset(k) < n ? ranks[start + item_offset(k)] : (uint2)NO_SLOT;
  }
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    rooms[k] = own[k].x != NO_SLOT ? (uint2)(tasks[own[k].x].first, tasks[own[k].x].count) : (uint2)0;
  }
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const uint rank = own[k].y;
    if (own[k].x != NO_SLOT) order[rooms[k].x + rank] = start + item_offset(k);
    if (rooms[k].y < IS_LONG || (rank & (piece_length - 1)) != 0) continue;
    const global LongBin* list = long_bins->list;
    const LongBin bin = list[rooms[k].y - IS_LONG];
    pieces[bin.first_piece + rank / piece_length] =
        (RowTask){rooms[k].x + rank, min(bin.count - rank, piece_length), rooms[k].y - IS_LONG};
  }
}

// For one work-item, once all room is made.
INLINE void close_counts(const Operands* op, global Counts* counts, global LongBins* long_bins,
                         REPORT_PARAMETERS) {
  report_bad_index(op, counts->bad_block, REPORT_ARGUMENTS);
  long_bins->count = counts->long_bins;
  long_bins->piece_count = counts->pieces;
  counts->bad_block = counts->entries = counts->long_bins = counts->pieces = counts->ticket = 0;
}

// In each kernel, `tasks` has room for `max_pieces` pieces ahead of the slots' tasks.
#if IN_ONE_LAUNCH
KERNEL group_rows(OPERAND_PARAMETERS, ulong n, ulong all_bins, uint base, uint slots, uint piece_length,
                  uint max_pieces, global uint* claim_words, uint claim_bits, global Counts* counts,
                  global uint2* ranks, global RowTask* tasks, global LongBins* long_bins, global uint* order,
                  REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  local CountCache cache;
  local RoomSpace space;
  const Claims claims = {claim_words, claim_bits};
#if NVIDIA
  const uint tiles = max((uint)((n + TILE - 1) / TILE), 1u), placers = group_count() - tiles;
  if (group_id() < tiles) {
    rank_tile(&op, (ulong)group_id() * TILE, n, all_bins, base, claims, counts, ranks, &cache);
    arrive(&counts->ticket);
  } else if (group_id() < placers) {
    await_groups(&counts->ticket, tiles);
    make_room(&op, (ulong)(group_id() - tiles) * TILE, slots, base, piece_length, claims, counts,
              tasks + max_pieces, long_bins, &space);
    arrive(&counts->ticket);
  } else {
    await_groups(&counts->ticket, placers);
    place_tile((ulong)(group_id() - placers) * TILE, n, piece_length, ranks, tasks + max_pieces, long_bins, tasks,
               order);
    if (local_id() == 0 && atomic_inc(&counts->ticket) == group_count() - 1)
      close_counts(&op, counts, long_bins, REPORT_ARGUMENTS);
  }
#else
  // One group takes all three steps.
  ulong start = 0;
  do {
    rank_tile(&op, start, n, all_bins, base, claims, counts, ranks, &cache);
  } while ((start += TILE) < n);
  if (GROUP > 1) barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  start = 0;
  do {
    make_room(&op, start, slots, base, piece_length, claims, counts, tasks + max_pieces, long_bins, &space);
  } while ((start += TILE) < slots);
  if (GROUP > 1) barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  for (start = 0; start < n; start += TILE) {
    place_tile(start, n, piece_length, ranks, tasks + max_pieces, long_bins, tasks, order);
  }
  if (local_id() == 0) close_counts(&op, counts, long_bins, REPORT_ARGUMENTS);
#endif
}
#else
KERNEL rank_rows(OPERAND_PARAMETERS, ulong n, ulong all_bins, uint base, global uint* claim_words,
                 uint claim_bits, global Counts* counts, global uint2* ranks) {
  const Operands op = OPERANDS;
  local CountCache cache;
  rank_tile(&op, (ulong)group_id() * TILE, n, all_bins, base, (Claims){claim_words, claim_bits}, counts,
            ranks, &cache);
}

KERNEL make_rooms(OPERAND_PARAMETERS, uint base, uint slots, uint piece_length, uint max_pieces,
                  global uint* claim_words, uint claim_bits, global Counts* counts, global RowTask* tasks,
                  global LongBins* long_bins) {
  const Operands op = OPERANDS;
  local RoomSpace space;
  make_room(&op, (ulong)group_id() * TILE, slots, base, piece_length, (Claims){claim_words, claim_bits},
            counts, tasks + max_pieces, long_bins, &space);
}

KERNEL place_rows(OPERAND_PARAMETERS, ulong n, uint piece_length, uint max_pieces, global Counts* counts,
                  const global uint2* ranks, global RowTask* tasks, global LongBins* long_bins,
                  global uint* order, REPORT_PARAMETERS) {
  const Operands op = OPERANDS;
  place_tile((ulong)group_id() * TILE, n, piece_length, ranks, tasks + max_pieces, long_bins, tasks, order);
  if (get_global_id(0) == 0) close_counts(&op, counts, long_bins, REPORT_ARGUMENTS);
}
#endif
