// A GPU's reduction along any axes. A team of work-items shares the terms of one result, and a group takes a
// block of results with a team for each. Where there are few results, several groups take a piece of each.
#include "collectives/merge_team.cl"
#include "collectives/post.cl"
#include "fold/axes.cl"

typedef struct {
  // Teams in a group. Each takes COLUMNS neighbouring results, and if they have few terms does so TURNS times.
  ulong teams;
  ulong members;
  // Whether neighbouring work-items have neighbouring results, rather than neighbouring terms.
  ulong is_across;
  ulong blocks;
  ulong pieces;
  // The terms for each member of a piece, where they must keep their order.
  ulong share;
} Grid;

typedef struct {
  Team team;
  uint column;
} Seat;

INLINE Seat own_seat(const Grid* grid) {
  const uint divisor = grid->is_across ? grid->teams : grid->members;
  const uint outer = local_id() / divisor, inner = local_id() - outer * divisor;
  return grid->is_across ? (Seat){{grid->members, outer, grid->teams}, inner}
                         : (Seat){{grid->members, inner, 1}, outer};
}

// The neighbouring terms in a packet.
#define RUN (PACKET / COLUMNS)

// Loads ROWS packets, `step` apart from term i on. Those from `end` on are absent.
INLINE uint load_items(const Operands* op, const Axes* axes, Place result, ulong i, uint step, ulong end,
                       term_t* x) {
  uint count = ROWS;
  if (i + (ROWS - 1) * step >= end) count = ((uint)(end - i) + step - 1) / step;
  ulong place = place_of_term(axes, result, i).in;
#if FOLDED_RANK == 2
  // The index along the inner axis is carried on, which saves a division for each row.
  const Axis inner = axes->folded[0], outer = axes->folded[1];
  const ulong advance = step % inner.length;
  const long stride = step / inner.length * outer.step + advance * inner.step;
  ulong column = i % inner.length;
#else
  const long stride = step * (RUN > 1 ? 1 : axes->folded[0].step);
#endif
  uint present = 0;
  // A branch around each load would make it wait for the one before, so absent rows read the last one again.
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    present |= term_load_packet(op, place, x + row * PACKET) << row * PACKET;
    long next = stride;
#if FOLDED_RANK == 2
    const bool wraps = (column += advance) >= inner.length;
    column -= wraps ? inner.length : 0;
    next += wraps ? outer.step - inner.length * inner.step : 0;
#elif FOLDED_RANK > 2
    next = place_of_term(axes, result, i += step).in - place;
#endif
    place += row + 1 < count ? next : 0;
  }
  if (count < ROWS) {
    present &= ~(~0u << count * PACKET);
    UNROLLED for (uint k = PACKET; k < ITEMS; ++k) x[k] = k / PACKET < count ? x[k] : (term_t)0;
  }
  return present;
}

// Bits c, c + COLUMNS and so on, side by side.
INLINE uint bits_of_column(uint bits, uint c) {
  if (COLUMNS == 1) return bits;
  uint own = 0;
  if (COLUMNS == 2 && COUNTS_TERMS) {
    // Where the bits are only counted, the compiler would not find this shorter way.
    own = bits >> c & 0x55555555;
    UNROLLED for (uint width = 1; width < 16; width *= 2) own = (own | own >> width) & UINT_MAX / ((1u << 2 * width) + 1);
    return own;
  }
  UNROLLED for (uint k = 0; k < TERMS; ++k) own |= (uint)has_bit(bits, k * COLUMNS + c) << k;
  return own;
}

INLINE void add_to_columns(total_t* totals, const term_t* x, uint present, ulong position, uint step) {
  UNROLLED for (uint c = 0; c < COLUMNS; ++c) {
    term_t own[TERMS];
    UNROLLED for (uint k = 0; k < TERMS; ++k) own[k] = x[k * COLUMNS + c];
    total_add_items(totals + c, own, bits_of_column(present, c), position, step);
  }
}

// Adds this member's share of a piece of `length` terms.
INLINE void add_share(const Operands* op, const Axes* axes, const Grid* grid, Place result, ulong length,
                      uint piece, Team team, total_t* totals) {
  // Packets are aligned in memory, which may leave a few terms on either side.
  const ulong head = min(-result.in % RUN, length);
  ulong end = length - (length - head) % RUN;
  ulong i = head + (piece * ROWS * team.size + team.member) * RUN;
  if (!COMMUTES) {
    i = (piece * team.size + team.member) * grid->share;
    end = min(i + grid->share, length);
  }
  const uint step = COMMUTES ? team.size * RUN : 1;
  for (const ulong round = COMMUTES ? grid->pieces * ROWS * step : ROWS; i < end; i += round) {
    term_t x[ITEMS];
    const uint present = load_items(op, axes, result, i, step, end, x);
    add_to_columns(totals, x, present, i, step);
  }
  if (RUN == 1 || piece != 0) return;
  ROLLED for (uint k = team.member; k < head + (length - end); k += team.size) {
    const ulong position = k < head ? k : end + (k - head);
    term_t x;
    const bool present = term_load(op, result.in + position, &x);
    total_add(totals, x, present, position);
  }
}

#if NVIDIA
// The last piece's group waits for the others, and leaves their words at zero.
DEFINE_POST(total_t, 1, post_total, await_total)
#define PIECE_WORDS (sizeof(total_t) / 4)

INLINE void save_piece(global ulong* pieces, ulong k, const total_t* total) {
  post_total(pieces + k * PIECE_WORDS, 1, *total);
}

INLINE total_t load_piece(global ulong* pieces, ulong k) {
  bool unused;
  const total_t total = await_total(pieces + k * PIECE_WORDS, 1, &unused);
  UNROLLED for (uint w = 0; w < PIECE_WORDS; ++w) pieces[k * PIECE_WORDS + w] = 0;
  return total;
}
#else
INLINE void save_piece(global ulong* pieces, ulong k, const total_t* total) { ((global total_t*)pieces)[k] = *total; }
INLINE total_t load_piece(global ulong* pieces, ulong k) { return ((global total_t*)pieces)[k]; }
#endif

// Member 0 gets the first `count` pieces of a result, merged in order.
INLINE void merge_pieces(const Axes* axes, global ulong* pieces, uint count, ulong result, Team team,
                         total_t* total, local TeamSpace* space) {
  total_clear(total);
  const uint share = (count + team.size - 1) / team.size;
  ROLLED for (uint piece = team.member * share; piece < min((team.member + 1) * share, count); ++piece) {
    const total_t later = load_piece(pieces, piece * axes->results + result);
    total_merge(total, &later);
  }
  rejoin_warp();
  merge_team(total, team, space);
}

#define TEAM_PARAMETERS OPERAND_PARAMETERS, Axes axes, Grid grid, global Doubts* doubts, global ulong* pieces

#if IS_SHORT
// Each work-item is a team, and loads all the terms of all its turns at once.
KERNEL reduce_in_teams(TEAM_PARAMETERS) {
  const Operands op = OPERANDS;
  const uint length = axes.length;
  ulong offsets[ROWS];
  UNROLLED for (uint row = 0; row < ROWS; ++row) offsets[row] = place_of_term(&axes, (Place){0, 0}, min(row, length - 1)).in;

  for (ulong block = group_id(); block < grid.blocks; block += group_count()) {
    const ulong first = (block * (TURNS * GROUP) + local_id()) * COLUMNS;
    ulong results[TURNS];
    UNROLLED for (uint turn = 0; turn < TURNS; ++turn) results[turn] = min(first + turn * (GROUP * COLUMNS), axes.results - COLUMNS);
    Place places[TURNS];
    // Finding a result takes as long as adding its terms, unless only one axis is kept.
    if (axes.kept[0].length == axes.results) {
      UNROLLED for (uint turn = 0; turn < TURNS; ++turn) places[turn] = locate((Place){axes.first, axes.out_first}, axes.kept, 1, results[turn]);
    } else {
      UNROLLED for (uint turn = 0; turn < TURNS; ++turn) places[turn] = place_of_result(&axes, results[turn]);
    }
    term_t x[TURNS][ITEMS];
    uint present[TURNS] = {0};
    UNROLLED for (uint k = 0; k < TURNS * ROWS; ++k) {
      const uint turn = k / ROWS, item = k % ROWS * COLUMNS;
      present[turn] |= term_load_packet(&op, places[turn].in + offsets[k % ROWS], x[turn] + item) << item;
    }

    uint unsure = 0;
    UNROLLED for (uint k = 0; k < TURNS * COLUMNS; ++k) {
      const uint turn = k / COLUMNS, column = k % COLUMNS;
      const bool is_own = first + turn * (GROUP * COLUMNS) < axes.results;
      term_t own[ROWS];
      uint own_present = 0;
      UNROLLED for (uint row = 0; row < ROWS; ++row) {
        const bool exists = row < ROWS / 2 || row < length;
        own[row] = exists ? x[turn][row * COLUMNS + column] : (term_t)0;
        own_present |= (uint)(exists & has_bit(present[turn], row * COLUMNS + column)) << row;
      }
      const ulong slot = places[turn].out + column * axes.kept[0].out_step;
#ifdef TOTAL_HAS_ESTIMATE
      Estimate estimate;
      clear_estimate(&estimate);
      UNROLLED for (uint row = 0; row < ROWS; ++row) add_to_estimate(&estimate, own[row]);
      result_t y;
      unsure |= (uint)(is_own & !result_of_estimate(&estimate, &y)) << k;
      if (is_own) result_store(&op, slot, y);
#else
      total_t total;
      total_clear(&total);
      total_add_items(&total, own, own_present, 0, 1);
      if (is_own) deliver(&op, doubts, &total, results[turn] + column, slot);
#endif
    }

    // Reading the terms again leaves the registers to the usual case.
    for (; UNLIKELY(unsure != 0); unsure &= unsure - 1) {
      const ulong result = first + lowest_bit(unsure) / COLUMNS * (GROUP * COLUMNS) + lowest_bit(unsure) % COLUMNS;
      const Place place = place_of_result(&axes, result);
      total_t total;
      total_clear(&total);
      ROLLED for (uint k = 0; k < length; ++k) {
        term_t term;
        const bool is_present = term_load(&op, place_of_term(&axes, place, k).in, &term);
        total_add(&total, term, is_present, k);
      }
      deliver(&op, doubts, &total, result, place.out);
    }
  }
}
#else
KERNEL reduce_in_teams(TEAM_PARAMETERS) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  local uint shared;
  const bool ends_here = NVIDIA || grid.pieces == 1;
  const uint doubts_end = REDOES ? read_doubts(doubts, ends_here, &shared) : 1;
  RETURN_IF_IDLE(doubts_end == 0);

  // With several pieces there is a group for each piece of each block.
  const Seat seat = own_seat(&grid);
  const uint piece = grid.pieces > 1 ? group_id() / (uint)grid.blocks : 0;
  ulong block = group_id() - piece * grid.blocks;
  do {
    const ulong result = (block * grid.teams + seat.column) * COLUMNS;
    const bool has_work =
        result < axes.results && seat.team.member < seat.team.size && is_wanted(doubts, doubts_end, result);
    const Place place = place_of_result(&axes, result);
    total_t totals[COLUMNS];
    UNROLLED for (uint c = 0; c < COLUMNS; ++c) total_clear(totals + c);
    add_share(&op, &axes, &grid, place, has_work ? axes.length : 0, piece, seat.team, totals);

    const bool leads = has_work && seat.team.member == 0;
    UNROLLED for (uint c = 0; c < COLUMNS; ++c) {
      merge_team(totals + c, seat.team, &space);
      if (leads && (!ends_here || piece + 1 < grid.pieces)) save_piece(pieces, piece * axes.results + result + c, totals + c);
    }
    if (!ends_here || piece + 1 < grid.pieces) continue;
    UNROLLED for (uint c = 0; c < COLUMNS; ++c) {
#if NVIDIA
      if (piece != 0) {
        total_t earlier;
        merge_pieces(&axes, pieces, has_work ? piece : 0, result + c, seat.team, &earlier, &space);
        total_merge(&earlier, totals + c);
        totals[c] = earlier;
      }
#endif
      if (leads) deliver(&op, doubts, totals + c, result + c, place.out + c * axes.kept[0].out_step);
    }
  } while (doubts_end != 0 && (block += group_count()) < grid.blocks);
}

#if !NVIDIA
// Where no group may wait for another, the pieces are merged in a launch of their own.
KERNEL finish_teams(TEAM_PARAMETERS) {
  const Operands op = OPERANDS;
  local TeamSpace space;
  local uint shared;
  const uint doubts_end = REDOES ? read_doubts(doubts, true, &shared) : 1;
  const Seat seat = own_seat(&grid);
  const ulong result = group_id() * grid.teams + seat.column;
  const bool has_work =
      result < axes.results && seat.team.member < seat.team.size && is_wanted(doubts, doubts_end, result);
  total_t total;
  merge_pieces(&axes, pieces, has_work ? grid.pieces : 0, result, seat.team, &total, &space);
  if (has_work && seat.team.member == 0) {
    deliver(&op, doubts, &total, result, place_of_result(&axes, result).out);
  }
}
#endif
#endif
