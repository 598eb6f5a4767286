// Reduces each task's rows where they lie. A team of TEAM work-items takes a packet of a task's columns.
// It comes after an accumulator from this folder, which defines Total for a column, Totals for a packet, and
// the Pieces in which those of a long bin meet.
#include "bins/rows/share.cl"
#include "operands/quotient.cl"
#include "platform/warp.cl"
#if NEEDS_LIMBS
#include "bins/rows/limb_sums.cl"
#endif

#if HAS_TOTALS
#define TEAMS_MEET_IN_MEMORY (TEAM > WARP)
typedef struct {
  Total totals[TEAMS_MEET_IN_MEMORY ? GROUP : 1];
} TeamSpace;

DEFINE_WIDE_SHUFFLE(Total, shuffle_total, shuffle_xor)

// Gives each of a team the same total. All of the group must call it.
INLINE Total team_total(Total total, local TeamSpace* space) {
  UNROLLED for (uint distance = 1; distance < TEAM; distance *= 2) {
#if TEAMS_MEET_IN_MEMORY
    local_barrier();
    space->totals[local_id()] = total;
    local_barrier();
    total = merged(total, space->totals[local_id() ^ distance]);
#else
    total = merged(total, shuffle_total(total, distance));
#endif
  }
  return total;
}

#if ALONG_ENTRIES
#include "bins/rows/along_entries.cl"
#endif

INLINE void add_up(const Operands* op, Share share, uint first, Total* own, local TeamSpace* space) {
#if ALONG_ENTRIES
  *own = add_entries(op, first, share.end);
#else
  Totals totals;
  clear_totals(&totals);
  start_at(op, &share, first, TEAM);
  Batch batch;
  while (next_batch(op, &share, TEAM, &batch)) {
    UNROLLED for (uint r = 0; r < ROWS; ++r) {
      add_packet(&totals, batch.x + r * PACKET, batch.present[r], batch.positions[r]);
    }
  }
  UNROLLED for (uint k = 0; k < PACKET; ++k) own[k] = team_total(total_in(&totals, k), space);
#endif
}

// Writes all of a packet's results, or none if one is in doubt.
INLINE bool write_results(const Operands* op, const Share* share, RowTask task, const Total* own,
                          Output output, ulong4 rule) {
  const ulong row = task.bin * share->columns;
  result_t results[PACKET];
  bool is_certain = true;
  UNROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
    results[k] = is_wanted(share, k) ? existing_at(op, output, row + column_of(share, k)) : 0;
  }
  UNROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
    is_certain &= finish_total(own[k], task.count, results[k], output, rule, results + k);
  }
  if (!is_certain) return false;
  if (WHOLE_PACKETS && !ALONG_ENTRIES) {
    result_store_packet(op, row + share->column, results);
    return true;
  }
  UNROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
    if (is_wanted(share, k)) *result_at(op, row + column_of(share, k)) = results[k];
  }
  return true;
}
#endif

INLINE void finish_long_cells(const Operands* op, ulong columns, uint piece_length, const global LongBins* long_bins,
                              const Pieces* pieces, Readers readers, Status status, Output output, ulong4 rule) {
  const global LongBin* list = long_bins->list;
  const ulong cells = output.is_left_alone ? 0 : long_bins->count * columns;
  const ulong chunk = ((cells + GROUP - 1) / GROUP + readers.count - 1) / readers.count * GROUP;
  for (ulong cell = readers.number * chunk + local_id(); cell < chunk_end(readers.number, chunk, cells);
       cell += GROUP) {
    const LongBin bin = list[cell / columns];
    const ulong column = cell % columns;
    const ulong target = bin.bin * columns + column;
    *result_at(op, target) = take_pieces(pieces, status, bin, cell, bin.first_piece * columns + column,
                                         (bin.count - 1) / piece_length + 1, columns,
                                         existing_at(op, output, target), output, rule);
  }
}

#define ROW_PARAMETERS                                                                                  \
  ulong columns, uint piece_length, const global LongBins* long_bins, global long* words, ulong stride, \
      global SharedStatus* shared, ulong4 rule, uint add, global Fault* overflow, const global Fault* fault

// `work` counts work-items: a team for each of `packets` packets in each task. The pieces' tasks come first.
// IN_ONE_LAUNCH, any groups beyond the work finish the long bins.
KERNEL reduce_rows(OPERAND_PARAMETERS, ROW_PARAMETERS, ulong work, ulong chunk, ulong packets, ulong reciprocal,
                   uint max_pieces, const global RowTask* tasks) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const Output output = checked_output(add, overflow, fault);
  const uint lane = local_id() % TEAM;
  Pieces pieces = open_pieces(words, stride);
#if HAS_TOTALS
  local TeamSpace space;
#endif
#if IN_ONE_LAUNCH
  local Status taken;
  const uint workers = (work + GROUP - 1) / GROUP;
  if (group_id() >= workers) {
    const ulong needed = (long_bins->count * columns + GROUP - 1) / GROUP;
    const Readers readers = {group_id() - workers, min((ulong)(group_count() - workers), needed)};
    if (readers.number >= readers.count) return;
    await_groups(&shared->ticket, (long_bins->piece_count * packets * TEAM + GROUP - 1) / GROUP);
    finish_long_cells(op, columns, piece_length, long_bins, &pieces, readers, take_status(shared, readers, &taken),
                      output, rule);
    return;
  }
  const bool has_pieces = (ulong)group_id() * GROUP < max_pieces * packets * TEAM &&
                          (ulong)group_id() * GROUP < long_bins->piece_count * packets * TEAM;
#endif
#if GROUP == 1
  for (ulong item = group_id() * chunk; item < chunk_end(group_id(), chunk, work); ++item) {
#else
  {
    const ulong item = (ulong)group_id() * GROUP + local_id();
#endif
    const ulong number = SCALARS ? item / TEAM : quotient(item, packets, reciprocal, work >= UINT_MAX);
    const bool is_piece = number < max_pieces;
    bool has_work = item < work && (!is_piece || number < long_bins->piece_count);
    RowTask task = {0, 0, 0};
    if (has_work) task = tasks[number];
    has_work &= !output.is_left_alone && task.count < IS_LONG && (task.count != 0 || !add);

    // Without whole packets, a GPU's neighbouring work-items take neighbouring columns.
    const bool is_spread = !WHOLE_PACKETS && GROUP > 1;
    Share share = {0, has_work ? task.first + task.count : 0, SCALARS ? 1 : columns,
                   SCALARS ? 0 : (item - number * packets) * (is_spread ? 1 : PACKET),
                   is_spread ? packets : 1};
    UNROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
      share.wanted |= (uint)(column_of(&share, k) < columns) << k;
    }
    const ulong row = task.bin * share.columns;

    bool is_done = !has_work || (!is_piece && lane != 0);
#if HAS_TOTALS
    Total own[OWN_COLUMNS];
    add_up(op, share, task.first + lane, own, &space);
    if (!is_done && is_piece) {
      is_done = true;
      UNROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) is_done &= is_exact(own[k], task.count);
      UNROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
        const ulong column = column_of(&share, k);
        if (is_done && lane == 0 && is_wanted(&share, k))
          add_piece(&pieces, row + column, number * columns + column, own[k]);
      }
    } else if (!is_done) {
      is_done = write_results(op, &share, task, own, output, rule);
    }
#endif
#if NEEDS_LIMBS
    if (!is_done) {
      // A team shares the work of a piece. A whole bin is so seldom in doubt that one of them will do.
      LimbSums sums;
      add_in_limbs(op, share, task.first + lane, is_piece ? TEAM : 1, &sums);
      ROLLED for (uint k = 0; k < OWN_COLUMNS; ++k) {
        if (!is_wanted(&share, k)) continue;
        const ulong cell = row + column_of(&share, k);
        if (is_piece) {
          add_column_to_pieces(&sums, k, &pieces, cell);
        } else {
          const result_t existing = existing_at(op, output, cell);
          write_total(op, output, cell, existing, rounded_column(&sums, k, task.count, existing));
        }
      }
    }
#endif
  }
  close_pieces(&pieces, shared);
#if IN_ONE_LAUNCH
  if (has_pieces) arrive(&shared->ticket);
#endif
}

#if !IN_ONE_LAUNCH
KERNEL finish_long_bins(OPERAND_PARAMETERS, ROW_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status taken;
  const Pieces pieces = open_pieces(words, stride);
  finish_long_cells(&op, columns, piece_length, long_bins, &pieces, all_groups(),
                    take_status(shared, all_groups(), &taken), checked_output(add, overflow, fault), rule);
}
#endif
