// How a CPU's work-item goes down a strip of many results: in blocks of ROWS terms for each of LANES results.
// A block is copied to a private array, so that the accumulator's own code vectorises whatever the input.

// Limbs are too big for vectors, and an operator may be any code.
#if !defined(TOTAL_HAS_PARTS) && COMMUTES
#define OVER_LANES _Pragma("clang loop vectorize_width(8) interleave_count(LANES / 8) unroll(disable)")

// The totals lie word by word, as vectors need them.
#if SUM_SIZE % 8 == 0
typedef ulong TotalWord;
#else
typedef uint TotalWord;
#endif
#define TOTAL_WORDS (sizeof(total_t) / sizeof(TotalWord))

typedef union {
  total_t whole;
  TotalWord words[TOTAL_WORDS];
} OpenTotal;

typedef struct __attribute__((aligned(LANES * sizeof(TotalWord)))) {
  TotalWord words[TOTAL_WORDS][LANES];
} LaneTotals;

INLINE total_t* open_total(LaneTotals* totals, ulong k, OpenTotal* open) {
  UNROLLED for (uint w = 0; w < TOTAL_WORDS; ++w) open->words[w] = totals->words[w][k];
  return &open->whole;
}

INLINE void close_total(LaneTotals* totals, ulong k, const OpenTotal* open) {
  UNROLLED for (uint w = 0; w < TOTAL_WORDS; ++w) totals->words[w][k] = open->words[w];
}
#else
#define OVER_LANES ROLLED
typedef uint OpenTotal;

typedef struct {
  total_t each[LANES];
} LaneTotals;

INLINE total_t* open_total(LaneTotals* totals, ulong k, OpenTotal* open) { return totals->each + k; }
INLINE void close_total(LaneTotals* totals, ulong k, const OpenTotal* open) {}
#endif

// Some neighbouring results of a strip.
typedef struct {
  ulong result;
  // From the strip's first result, in the input and in the output.
  Place shift;
  uint count;
} Neighbours;

INLINE Neighbours lanes_at(const Axes* axes, Strip strip, ulong k) {
  const Place shift = {k * axes->kept[0].step, k * axes->kept[0].out_step};
  return (Neighbours){strip.result + k, shift, min(strip.width - k, (ulong)LANES)};
}

typedef struct {
  LaneTotals totals[(STRIP + LANES - 1) / LANES];
  // A bit for each result that this launch has work on.
  uint wanted[(STRIP + LANES - 1) / LANES];
} StripTotals;

// Returns whether there is any work.
INLINE bool open_strip(const Operands* op, global Doubts* doubts, uint doubts_end, Strip strip, StripTotals* own) {
  uint any_wanted = !REDOES;
  for (uint b = 0; b * LANES < strip.width; ++b) {
    const uint count = min(strip.width - b * LANES, (uint)LANES);
    own->wanted[b] = UINT_MAX;
    if (REDOES) {
      any_wanted |= own->wanted[b] = IN_PLACE ? UINT_MAX >> (32 - count) : doubts_from(doubts, strip.result + b * LANES, count);
    }
    if (own->wanted[b] == 0) continue;
    OVER_LANES for (ulong k = 0; k < LANES; ++k) {
      OpenTotal open;
      total_clear(open_total(own->totals + b, k, &open));
      close_total(own->totals + b, k, &open);
    }
  }
  return any_wanted != 0;
}

INLINE bool is_skipped(uint wanted, uint k) { return REDOES && !has_bit(wanted, k); }

// Lanes beyond the strip keep whatever terms they had.
typedef struct __attribute__((aligned(64))) {
  term_t x[ROWS][LANES];
  // A bit for each row.
  uint present[LANES];
} Terms;

// What to prefetch: the rows that come `next`, or where there are few, the next strip.
INLINE long ahead_of_rows(const Axes* axes, long next) {
  if (axes->length <= 16 && axes->kept[0].length > STRIP) return STRIP;
  return next < 0 ? next : max(next, (long)(AHEAD_BYTES / sizeof(term_t)));
}

INLINE void load_terms_of(const Operands* op, const Axes* axes, const Place* rows, uint count, Neighbours lanes,
                          Terms* terms) {
#if TERM_IS_ARRAY
  const long ahead = ahead_of_rows(axes, ROWS * axes->folded[0].step);
  if (axes->kept[0].step == 1 && lanes.count == LANES) {
#pragma unroll 8
    for (uint row = 0; row < count; ++row) {
      UNROLLED for (uint k = 0; k < LANES; k += (PREFETCH_BYTES - 1) / sizeof(term_t) + 1) {
        prefetch_later(op->term_data + (rows[row].in + lanes.shift.in + ahead + k));
      }
      UNROLLED for (uint k = 0; k < LANES; ++k) term_load(op, rows[row].in + lanes.shift.in + k, &terms->x[row][k]);
    }
    return;
  }
  if (axes->kept[0].step == 1) {
    ROLLED for (uint row = 0; row < count; ++row) {
      const global term_t* first = op->term_data + (rows[row].in + lanes.shift.in);
      prefetch_later(first + ahead);
      OVER_LANES for (ulong k = 0; k < LANES; ++k) terms->x[row][k] = k < lanes.count ? first[k] : (term_t)0;
    }
    return;
  }
#endif
  ROLLED for (uint k = 0; k < lanes.count; ++k) {
    const ulong shift = lanes.shift.in + k * axes->kept[0].step;
    terms->present[k] = 0;
    ROLLED for (uint row = 0; row < count; ++row) {
      terms->present[k] |= (uint)term_load(op, rows[row].in + shift, &terms->x[row][k]) << row;
    }
  }
}

INLINE uint present_in(const Terms* terms, ulong k, uint count) {
#if TERM_IS_ARRAY
  return ~0u >> (32 - count);
#else
  return terms->present[k];
#endif
}

#ifdef TOTAL_ADDS_COLUMNS
// Adds rows of the band, and returns the first that is left. Short rows that follow each other in memory are
// taken several abreast, as one long row.
INLINE ulong add_columns(const Operands* op, const Axes* axes, Strip strip, StripTotals* own) {
  const long step = axes->folded[0].step;
  ulong i = strip.start;
  while (i < strip.end && axes->kept[0].step == 1) {
    const uint room = step == strip.width ? min((ulong)STRIP / strip.width, (strip.end - i) / 64) : 1;
    const uint abreast = room >= 8 ? room / 8 * 8 : max(room, 1u);
    const uint width = abreast * strip.width, rows = min((strip.end - i) / abreast, (ulong)COLUMN_ROWS);
    Columns columns;
    clear_columns(&columns, (width + LANES - 1) / LANES * LANES);
    const ulong first = strip.place.in + i * step;
    uint row = 0;
    const long pitch = abreast * step, ahead = ahead_of_rows(axes, 4 * pitch);
    for (; row + 4 <= rows; row += 4) add_rows(op, &columns, first + row * pitch, pitch, 4, width, ahead);
    for (; row < rows; ++row) add_rows(op, &columns, first + row * pitch, pitch, 1, width, ahead);

    for (uint b = 0; abreast == 1 && b * LANES < width; ++b) {
      OVER_LANES for (ulong k = 0; k < LANES; ++k) {
        OpenTotal open;
        total_add_column(open_total(own->totals + b, k, &open), &columns, b * LANES + k, rows);
        close_total(own->totals + b, k, &open);
      }
    }
    ROLLED for (uint c = 0, k = 0; abreast > 1 && c < width; ++c, k = k + 1 < strip.width ? k + 1 : 0) {
      OpenTotal open;
      total_add_column(open_total(own->totals + k / LANES, k % LANES, &open), &columns, c, rows);
      close_total(own->totals + k / LANES, k % LANES, &open);
    }
    i += rows * abreast;
  }
  return i;
}
#endif

INLINE void add_band(const Operands* op, const Axes* axes, Strip strip, StripTotals* own) {
#ifdef TOTAL_ADDS_COLUMNS
  strip.start = add_columns(op, axes, strip, own);
#endif
  Terms terms;
  for (ulong i = strip.start; i < strip.end; i += ROWS) {
    Place rows[ROWS];
    const uint count = find_rows(axes, strip, i, rows);
    if (i == strip.start || count < ROWS) terms = (Terms){0};
    for (uint b = 0; b * LANES < strip.width; ++b) {
      if (REDOES && own->wanted[b] == 0) continue;
      load_terms_of(op, axes, rows, count, lanes_at(axes, strip, b * LANES), &terms);
      OVER_LANES for (ulong k = 0; k < LANES; ++k) {
        if (is_skipped(own->wanted[b], k)) continue;
        term_t x[ROWS];
        UNROLLED for (uint row = 0; row < ROWS; ++row) x[row] = terms.x[row][k];
        OpenTotal open;
        total_add_items(open_total(own->totals + b, k, &open), x, present_in(&terms, k, count), i, 1);
        close_total(own->totals + b, k, &open);
      }
    }
  }
}

INLINE void store_lanes(const Operands* op, const Axes* axes, ulong slot, Neighbours lanes, uint wanted,
                        const result_t* y) {
  if (wanted == UINT_MAX && axes->kept[0].out_step == 1 && lanes.count == LANES) {
    UNROLLED for (uint k = 0; k < LANES; ++k) result_store(op, slot + lanes.shift.out + k, y[k]);
    return;
  }
  ROLLED for (uint k = 0; k < lanes.count; ++k) {
    if (has_bit(wanted, k)) result_store(op, slot + lanes.shift.out + k * axes->kept[0].out_step, y[k]);
  }
}

INLINE bool any_lane(const uchar* flags) {
  ulong any_flag = 0;
  UNROLLED for (uint k = 0; k < LANES / 8; ++k) any_flag |= as_ulong(vload8(k, flags));
  return any_flag != 0;
}

INLINE void close_strip(const Operands* op, const Axes* axes, global Doubts* doubts, Strip strip,
                        StripTotals* own, global total_t* band) {
  for (uint b = 0; b * LANES < strip.width; ++b) {
    if (REDOES && own->wanted[b] == 0) continue;
    const Neighbours lanes = lanes_at(axes, strip, b * LANES);
#if !IS_SCAN && !REDOES && !HAS_INITIAL && !defined(TOTAL_DELIVERS)
    if (band == 0) {
      result_t y[LANES];
      uchar is_unsure[LANES];
      OVER_LANES for (ulong k = 0; k < LANES; ++k) {
        OpenTotal open;
        const Estimate estimate = estimate_of(open_total(own->totals + b, k, &open));
        result_t found;
        is_unsure[k] = !result_of_estimate(&estimate, &found);
        y[k] = found;
      }
      store_lanes(op, axes, strip.place.out, lanes, UINT_MAX, y);
      if (!UNLIKELY(any_lane(is_unsure))) continue;
    }
#endif
    ROLLED for (uint k = 0; k < lanes.count; ++k) {
      if (is_skipped(own->wanted[b], k)) continue;
      OpenTotal open;
      const ulong slot = strip.place.out + lanes.shift.out + k * axes->kept[0].out_step;
      close_result(op, doubts, open_total(own->totals + b, k, &open), lanes.result + k, slot, band);
    }
  }
}

#if IS_SCAN
// `earlier` is the totals through the band before, if there is one.
INLINE void scan_band(const Operands* op, const Axes* axes, global Doubts* doubts, Strip strip, StripTotals* own,
                      const global total_t* earlier, bool writes) {
  for (uint k = 0; k < strip.width && (HAS_INITIAL || HAS_CARRIED || earlier != 0); ++k) {
    if (is_skipped(own->wanted[k / LANES], k % LANES)) continue;
    OpenTotal open;
    start_band(op, earlier, strip.result + k, open_total(own->totals + k / LANES, k % LANES, &open));
    close_total(own->totals + k / LANES, k % LANES, &open);
  }

  Terms terms;
  for (ulong i = strip.start; i < strip.end; i += ROWS) {
    Place rows[ROWS];
    const uint count = find_rows(axes, strip, i, rows);
    if (i == strip.start || count < ROWS) terms = (Terms){0};
    for (uint b = 0; b * LANES < strip.width; ++b) {
      if (REDOES && own->wanted[b] == 0) continue;
      const Neighbours lanes = lanes_at(axes, strip, b * LANES);
      load_terms_of(op, axes, rows, count, lanes, &terms);
#ifdef TOTAL_HAS_ESTIMATE
      LaneTotals kept = own->totals[b], *before = &kept;
#else
      LaneTotals* before = own->totals + b;
#endif
      result_t y[ROWS][LANES];
      uchar is_unsure[LANES] = {0};
      OVER_LANES for (ulong k = 0; k < LANES; ++k) {
        if (is_skipped(own->wanted[b], k)) continue;
        term_t x[ROWS];
        result_t found[ROWS];
        UNROLLED for (uint row = 0; row < ROWS; ++row) x[row] = terms.x[row][k];
        OpenTotal open;
        is_unsure[k] = !take_rows(open_total(own->totals + b, k, &open), x, present_in(&terms, k, count), count, found);
        close_total(own->totals + b, k, &open);
        UNROLLED for (uint row = 0; row < ROWS; ++row) y[row][k] = found[row];
      }
      uint left = own->wanted[b];
      ROLLED for (uint k = 0; UNLIKELY(any_lane(is_unsure)) && k < lanes.count; ++k) {
        if (!is_unsure[k]) continue;
        const Place shift = lanes_at(axes, strip, b * LANES + k).shift;
        const Place first = {strip.place.in + shift.in, strip.place.out + shift.out};
        OpenTotal open;
        left ^= (uint)settle_rows(op, axes, doubts, *open_total(before, k, &open), first, lanes.result + k, i, count, writes) << k;
      }
      ROLLED for (uint row = 0; row < count && writes; ++row) store_lanes(op, axes, rows[row].out, lanes, left, y[row]);
    }
  }
}
#endif
