// A fold along any axes in which each work-item walks by itself: a CPU's reductions, and scans along an axis
// that is not the innermost. A work-item takes a strip of neighbouring results, so that memory is read in the
// order in which it lies. Where there are few strips, the folded axes are cut into bands.
#include "fold/axes.cl"
#include "fold/estimate.cl"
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
  // Room for STAGED terms.
  global term_t* stage;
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

// Finds the next ROWS rows of a strip, and returns how many exist. The others repeat the last.
INLINE uint find_rows(const Axes* axes, Strip strip, ulong i, Place* rows) {
  const uint count = min(strip.end - i, (ulong)ROWS);
  rows[0] = place_of_term(axes, strip.place, i);
  UNROLLED for (uint row = 1; row < ROWS; ++row) {
    const Place next = FOLDED_RANK == 1 ? place_of_term(axes, rows[row - 1], 1) : place_of_term(axes, strip.place, i + row);
    rows[row] = row < count ? next : rows[row - 1];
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

// The same for ROWS terms, of which `count` exist. An estimate, where there is one, finds the prefixes.
INLINE bool take_rows(total_t* total, const term_t* x, uint present, uint count, result_t* y) {
  bool is_sure = true;
#ifdef TOTAL_HAS_ESTIMATE
  Estimate running = estimate_of(total);
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    if (!EXCLUSIVE) add_to_estimate(&running, x[row]);
    is_sure &= result_of_estimate(&running, y + row);
    if (EXCLUSIVE) add_to_estimate(&running, x[row]);
  }
  total_t after;
  if (!total_of_estimate(running, &after)) {
    after = *total;
    total_add_items(&after, x, present, 0, 1);
  }
  *total = after;
#else
  UNROLLED for (uint row = 0; row < ROWS; ++row) is_sure &= take_term(total, x[row], has_bit(present, row), y + row) | (row >= count);
#endif
  return is_sure;
}

// Follows a doubt of take_rows, from the total before it and before anything is written.
// It returns whether it has written the prefixes.
INLINE bool settle_rows(const Operands* op, const Axes* axes, global Doubts* doubts, total_t total, Place first,
                        ulong result, ulong i, uint count, bool writes) {
#ifdef TOTAL_HAS_ESTIMATE
  bool is_sure = true;
  ROLLED for (uint row = 0; row < count; ++row) {
    const Place place = place_of_term(axes, first, i + row);
    term_t x;
    result_t y;
    const bool present = term_load(op, place.in, &x);
    is_sure &= take_term(&total, x, present, &y);
    if (writes) result_store(op, place.out, y);
  }
  if (!is_sure) note_doubt(doubts, result);
  return true;
#else
  note_doubt(doubts, result);
  return false;
#endif
}
#endif

#if STRIP > 1
#include "fold/wide_strip.cl"
#else
#include "fold/narrow_strip.cl"
#endif

#define STRIP_PARAMETERS \
  OPERAND_PARAMETERS, Axes axes, Grid grid, global Doubts* doubts, global total_t* bands, \
      global term_t* stages, uint writes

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
    Strip strip = strip_of(&axes, &grid, task);
    strip.stage = stages + group_id() * STAGED;
#ifdef TOTAL_SUMS_FEW_ROWS
    const bool is_dense = axes.kept[0].step == 1 && axes.kept[0].out_step == 1 && grid.bands == 1;
    if (is_dense && sum_few_rows(&op, strip.place.in, axes.folded[0].step, axes.length, strip.width, strip.place.out)) continue;
#endif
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
