// The engine for the columns of a 2-D array. The rows are cut into bands, and a work-item takes STRIP
// neighbouring columns of one band, so that memory is read in the order in which it lies.
#include "fold/job.cl"

typedef struct {
  ulong band;
  ulong column;
  // 0 for a work-item with nothing to do.
  uint width;
} Strip;

INLINE Strip own_strip(const Job* job, ulong bands) {
  const ulong strips = (job->slots + STRIP - 1) / STRIP;
  const ulong band = get_global_id(0) / strips;
  const ulong column = get_global_id(0) % strips * STRIP;
  return (Strip){band, column, band < bands && !job->idle ? min(job->slots - column, (ulong)STRIP) : 0};
}

INLINE void walk_band(const Operands* op, const Job* job, Strip strip, ulong band_size, Total* totals,
                      bool writes) {
  const ulong end = chunk_end(strip.band, band_size, job->n);
  ulong i = strip.band * band_size + strip.column;
#if STRIP == 1 && !IN_LIMBS
  // A GPU needs several loads in flight.
  for (; i + (ITEMS - 1) * job->slots < end; i += ITEMS * job->slots) {
    term_t x[ITEMS];
    bool present[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; ++k) present[k] = term_load(op, i + k * job->slots, x + k);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const Total before = *totals;
      append_term(totals, x[k], present[k], job->base);
      const Total prefix = job->exclusive ? before : *totals;
      if (writes) result_store(op, i + k * job->slots, result_of(prefix, job->base));
    }
  }
#endif
  for (; i < end; i += job->slots) {
    for (uint k = 0; k < STRIP && k < strip.width; ++k) take_element(op, job, totals + k, i + k, writes);
  }
}

// `band_size` counts elements. `sums` has a row for each band.
KERNEL fold_bands(FOLD_PARAMETERS, ulong band_size, ulong bands, global Total* sums) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const Strip strip = own_strip(&job, bands);
  if (strip.width == 0) return;
  Total totals[STRIP];
  for (uint k = 0; k < STRIP; ++k) start_total(totals + k);
  walk_band(&op, &job, strip, band_size, totals, false);
  for (uint k = 0; k < STRIP && k < strip.width; ++k) {
    if (!IS_SCAN && bands == 1) {
      result_store(&op, strip.column + k, current_result(totals + k, job.base));
    } else {
      save_total(totals + k, sums + strip.band * slots + strip.column + k);
    }
  }
}

// A work-item for each column. For a scan, row b of `carries` becomes the total through band b.
KERNEL carry_bands(FOLD_PARAMETERS, ulong bands, const global Total* restrict sums,
                   global Total* restrict carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const ulong column = get_global_id(0);
  if (job.idle || column >= slots) return;
  Total total;
  start_total(&total);
#if !IN_LIMBS
#pragma unroll 8
#endif
  for (ulong band = 0; band < bands; ++band) {
    append_total(&total, sums + band * slots + column);
    if (IS_SCAN) save_total(&total, carries + band * slots + column);
  }
  if (!IS_SCAN) result_store(&op, column, current_result(&total, job.base));
}

#if IS_SCAN
// Goes through each band from its carries, and writes the prefixes.
KERNEL emit_bands(FOLD_PARAMETERS, ulong band_size, ulong bands, const global Total* carries) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  const Strip strip = own_strip(&job, bands);
  if (strip.width == 0) return;
  Total totals[STRIP];
  for (uint k = 0; k < STRIP && k < strip.width; ++k) {
    start_total(totals + k);
    if (strip.band > 0) append_total(totals + k, carries + (strip.band - 1) * slots + strip.column + k);
  }
  walk_band(&op, &job, strip, band_size, totals, true);
}
#endif
