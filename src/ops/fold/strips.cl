// A fold along any axes in which each work-item walks by itself: a CPU's reductions, and scans along an axis
// that is not the innermost. A work-item takes a strip of neighbouring results, so that memory is read in the
// order in which it lies. Where there are few strips, the folded axes are cut into bands.
#include "fold/axes.cl"
#include "fold/stretch.cl"

typedef struct {
  // The most results in a strip, up to STRIP.
  ulong width;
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
    const ulong column = (strip.result - row * grid->row_strips) * grid->width;
    strip.result = row * axes->kept[0].length + column;
    strip.width = min(axes->kept[0].length - column, grid->width);
  }
  strip.place = place_of_result(axes, strip.result);
  strip.start = strip.band * grid->band_length;
  strip.end = min(strip.start + grid->band_length, axes->length);
  return strip;
}

// Finds the next ROWS rows of a strip, and returns how many exist. The others repeat the first.
INLINE uint find_rows(const Axes* axes, Strip strip, ulong i, Place* rows) {
  const uint count = min(strip.end - i, (ulong)ROWS);
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    rows[row] = place_of_term(axes, strip.place, i + (row < count ? row : 0));
  }
  return count;
}

// Writes a total to the row `band`, or without one delivers it.
INLINE void close_result(const Operands* op, global Doubts* doubts, const total_t* total, ulong result, ulong slot,
                         global total_t* band) {
  if (band != 0) band[result] = *total;
#if !IS_SCAN
  if (band == 0) deliver(op, doubts, total, result, slot);
#endif
}

#if IS_SCAN
INLINE void start_band(const Operands* op, const global total_t* earlier, ulong result, total_t* total) {
  start_total(op, total);
  if (earlier == 0) return;
  const total_t before = earlier[result];
  total_merge(total, &before);
}

// Appends a term and finds its prefix. False if that is in doubt.
INLINE bool take_term(total_t* total, term_t x, bool present, result_t* y) {
  if (!EXCLUSIVE) total_add(total, x, present, 0);
  const bool is_sure = total_result(total, y);
  if (EXCLUSIVE) total_add(total, x, present, 0);
  return is_sure;
}
#endif

#if STRIP > 1
#include "fold/wide_strip.cl"
#else
#include "fold/narrow_strip.cl"
#endif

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
    StripTotals totals;
    if (!open_strip(&op, doubts, doubts_end, strip, &totals)) continue;
#if ENDS_EARLY
    // `doubts` tells of the first band whose total no later term can change.
    const bool is_shared = doubts != 0;
    if (!is_shared || ~peek(&doubts->end) > strip.band) add_band(&op, &axes, strip, &totals);
    if (is_shared && total_is_final(&totals)) atomic_max(&doubts->end, ~(uint)strip.band);
#else
    add_band(&op, &axes, strip, &totals);
#endif
    close_strip(&op, &axes, doubts, strip, &totals, grid.bands > 1 ? bands + strip.band * axes.results : 0);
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
  if (ENDS_EARLY && doubts != 0) doubts->end = 0;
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
    StripTotals totals;
    if (!open_strip(&op, doubts, doubts_end, strip, &totals)) continue;
    const global total_t* earlier = strip.band != 0 ? bands + (strip.band - 1) * axes.results : 0;
    scan_band(&op, &axes, doubts, strip, &totals, earlier, !TRIES_FIRST || writes);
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
