// A fold along any axes in which each work-item walks by itself: a CPU's reductions, and scans along an axis
// that is not the innermost. A work-item takes a strip of neighbouring results, so that memory is read in the
// order in which it lies. Where there are few strips, the folded axes are cut into bands.
#include "fold/axes.cl"
#include "fold/stretch.cl"

typedef struct {
  // In one row of the innermost kept axis, and in all.
  ulong row_strips;
  ulong strips;
  ulong bands;
  ulong band_length;
} Grid;

typedef struct {
  ulong band;
  // The first result.
  ulong result;
  Place place;
  uint width;
  ulong start;
  ulong end;
} Strip;

INLINE Strip strip_of(const Axes* axes, const Grid* grid, ulong task) {
  Strip strip;
  strip.band = task < grid->strips ? 0 : task / grid->strips;
  strip.result = task - strip.band * grid->strips;
  strip.width = 1;
  if (STRIP > 1) {
    const ulong row = strip.result / grid->row_strips;
    const ulong column = (strip.result - row * grid->row_strips) * STRIP;
    strip.result = row * axes->kept[0].length + column;
    strip.width = min(axes->kept[0].length - column, (ulong)STRIP);
  }
  strip.place = place_of_result(axes, strip.result);
  strip.start = strip.band * grid->band_length;
  strip.end = min(strip.start + grid->band_length, axes->length);
  return strip;
}

// Notes which of the strip's results this launch has work on, and returns whether there are any.
INLINE bool find_wanted(global Doubts* doubts, uint doubts_end, Strip strip, bool* wanted) {
  bool any_wanted = !REDOES;
  for (uint k = 0; REDOES && k < strip.width; ++k) {
    any_wanted |= wanted[k] = is_wanted(doubts, doubts_end, strip.result + k);
  }
  return any_wanted;
}

// From one result of a strip to the next.
INLINE long lane_step(const Axes* axes) { return HAS_UNIT_STEP ? 1 : axes->kept[0].step; }

#if STRIP > 1 && TERM_IS_ARRAY && HAS_UNIT_STEP && COMMUTES && !defined(TOTAL_HAS_PARTS)
#define LANES_VECTORISED VECTORISED
#else
#define LANES_VECTORISED
#endif

// Finds the next ROWS rows of a strip, and returns a bit for each that exists. The others repeat the first.
INLINE uint find_rows(const Axes* axes, Strip strip, ulong i, Place* rows) {
  const uint count = min(strip.end - i, (ulong)ROWS);
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    rows[row] = place_of_term(axes, strip.place, i + (row < count ? row : 0));
  }
  return ~0u >> (32 - count);
}

INLINE uint load_lane(const Operands* op, const Place* rows, uint exists, long shift, term_t* x) {
  uint present = 0;
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    present |= (uint)term_load(op, rows[row].in + shift, x + row) << row;
    x[row] = has_bit(exists, row) ? x[row] : (term_t)0;
  }
  return present & exists;
}

INLINE void add_band(const Operands* op, const Axes* axes, Strip strip, const bool* wanted, total_t* totals) {
#if ADDS_RUNS
  for (ulong i = strip.start; i < strip.end;) {
    const ulong run = axes->folded[0].length;
    const ulong count = FOLDED_RANK == 1 ? strip.end - i : min(strip.end - i, run - i % run);
    const ulong first = place_of_term(axes, strip.place, i).in;
    total_add_run(op, totals, first, first + count, i);
    i += count;
  }
#else
  for (ulong i = strip.start; i < strip.end; i += ROWS) {
    Place rows[ROWS];
    const uint exists = find_rows(axes, strip, i, rows);
    LANES_VECTORISED for (ulong k = 0; k < strip.width; ++k) {
      if (REDOES && !wanted[k]) continue;
      term_t x[ROWS];
      const uint present = load_lane(op, rows, exists, k * lane_step(axes), x);
      total_add_items(totals + k, x, present, i, 1);
    }
  }
#endif
}

#define STRIP_PARAMETERS \
  OPERAND_PARAMETERS, Axes axes, Grid grid, global Doubts* doubts, global total_t* bands, uint writes

// A task is a band of a strip. A CPU's work-item takes neighbouring ones, and a GPU's work-items take turns.
typedef struct {
  ulong first;
  ulong end;
  ulong step;
} Tasks;

INLINE Tasks own_tasks(ulong count) {
  if (!ON_CPU) return (Tasks){get_global_id(0), count, get_global_size(0)};
  const ulong share = (count + group_count() - 1) / group_count();
  return (Tasks){group_id() * share, chunk_end(group_id(), share, count), 1};
}

// Reduces each band. `bands` has a row for each, unless that is the whole of a reduction.
KERNEL fold_strips(STRIP_PARAMETERS) {
  const Operands op = OPERANDS;
  local uint shared;
  const uint doubts_end = REDOES ? read_doubts(doubts, !IS_SCAN && grid.bands == 1, &shared) : 1;
  const Tasks tasks = own_tasks(doubts_end != 0 ? grid.strips * (grid.bands - IS_SCAN) : 0);
  for (ulong task = tasks.first; task < tasks.end; task += tasks.step) {
    const Strip strip = strip_of(&axes, &grid, task);
    bool wanted[STRIP];
    if (!find_wanted(doubts, doubts_end, strip, wanted)) continue;
    total_t totals[STRIP];
    for (uint k = 0; k < strip.width; ++k) total_clear(totals + k);
    add_band(&op, &axes, strip, wanted, totals);
    for (uint k = 0; k < strip.width; ++k) {
      if (REDOES && !wanted[k]) continue;
      if (grid.bands > 1) bands[strip.band * axes.results + strip.result + k] = totals[k];
#if !IS_SCAN
      const ulong slot = strip.place.out + k * axes.kept[0].out_step;
      if (grid.bands == 1) deliver(&op, doubts, totals + k, strip.result + k, slot);
#endif
    }
  }
}

// Merges the first `count` bands of one result. For a scan, row b of `bands` becomes the total through band b.
INLINE void merge_result(const Axes* axes, global total_t* bands, ulong result, uint count, Stretch* whole,
                         local StretchSpace* space) {
  const uint share = (count + GROUP - 1) / GROUP;
  const uint first = local_id() * share, end = min(first + share, count);
  Stretch own;
  clear_stretch(&own);
  for (uint band = first; band < end; ++band) {
    const total_t later = bands[band * axes->results + result];
    total_merge(&own.open, &later);
  }
  scan_stretches(&own, whole, space);
  for (uint band = first; IS_SCAN && band < end; ++band) {
    const total_t later = bands[band * axes->results + result];
    total_merge(&own.open, &later);
    bands[band * axes->results + result] = own.open;
  }
  local_barrier();
}

// A group takes a result at a time.
KERNEL merge_bands(STRIP_PARAMETERS) {
  const Operands op = OPERANDS;
  local StretchSpace space;
  local uint shared;
  const uint doubts_end = REDOES ? read_doubts(doubts, !IS_SCAN, &shared) : 1;
  RETURN_IF_IDLE(doubts_end == 0);
  ulong result = group_id();
  do {
    const bool has_work = is_wanted(doubts, doubts_end, result);
    Stretch whole;
    merge_result(&axes, bands, result, has_work ? grid.bands - IS_SCAN : 0, &whole, &space);
#if !IS_SCAN
    if (has_work) deliver(&op, doubts, &whole.open, result, place_of_result(&axes, result).out);
#endif
  } while (doubts_end != 0 && (result += group_count()) < axes.results);
}

#if IS_SCAN
// Goes through each band from its carry, and writes the prefixes.
KERNEL scan_strips(STRIP_PARAMETERS) {
  const Operands op = OPERANDS;
  local uint shared;
  const uint doubts_end = REDOES ? read_doubts(doubts, true, &shared) : !leaves_all_to_limbs(doubts, writes, &shared);
  const Tasks tasks = own_tasks(doubts_end != 0 ? grid.strips * grid.bands : 0);
  for (ulong task = tasks.first; task < tasks.end; task += tasks.step) {
    const Strip strip = strip_of(&axes, &grid, task);
    bool wanted[STRIP];
    if (!find_wanted(doubts, doubts_end, strip, wanted)) continue;
    total_t totals[STRIP];
    for (uint k = 0; k < strip.width; ++k) {
      start_total(&op, totals + k);
      if (strip.band == 0 || (REDOES && !wanted[k])) continue;
      const total_t earlier = bands[(strip.band - 1) * axes.results + strip.result + k];
      total_merge(totals + k, &earlier);
    }
    for (ulong i = strip.start; i < strip.end; i += ROWS) {
      Place rows[ROWS];
      const uint exists = find_rows(&axes, strip, i, rows);
      for (ulong k = 0; k < strip.width; ++k) {
        if (REDOES && !wanted[k]) continue;
        term_t x[ROWS];
        const uint present = load_lane(&op, rows, exists, k * lane_step(&axes), x);
        bool is_sure = true;
        UNROLLED for (uint row = 0; row < ROWS; ++row) {
          result_t y;
          if (!EXCLUSIVE) total_add(totals + k, x[row], has_bit(present, row), 0);
          is_sure &= total_result(totals + k, &y) | !has_bit(exists, row);
          if (EXCLUSIVE) total_add(totals + k, x[row], has_bit(present, row), 0);
          if (has_bit(exists, row) && (!TRIES_FIRST || writes)) {
            result_store(&op, rows[row].out + k * axes.kept[0].out_step, y);
          }
        }
        if (UNLIKELY(!is_sure)) note_doubt(doubts, strip.result + k);
      }
    }
    for (uint k = 0; REDOES && grid.bands == 1 && k < strip.width; ++k) clear_doubt(doubts, strip.result + k);
  }
}

#if REDOES
// Where a result has several bands, they share its bit and none of them can clear it.
KERNEL clear_doubts(STRIP_PARAMETERS) {
  for (ulong k = 32 * get_global_id(0); k < axes.results; k += 32 * get_global_size(0)) *doubt_word(doubts, k) = 0;
}
#endif
#endif
