// A CPU's extremes down the columns of an array. As in best_rank_on_cpu.cl the bits are compared as they are, and
// ranked only after many rows. See fold/wide_strip.cl.
#define COLUMN_ROWS 4096

// An integer needs only `ends`.
typedef struct __attribute__((aligned(64))) {
  term_t ends[STRIP];
  SignedBits least_signed[STRIP];
  SignedBits greatest_signed[STRIP];
} Columns;

INLINE void clear_columns(Columns* columns, uint width) {
  const SignedBits lowest = (ulong)1 << (8 * sizeof(SignedBits) - 1);
  for (uint k = 0; k < width; ++k) {
    columns->ends[k] = TERM_IS_FLOAT ? 0 : total_neutral();
    columns->least_signed[k] = ~lowest;
    columns->greatest_signed[k] = lowest;
  }
}

// Takes `count` rows, `step` apart from element i on, and prefetches what lies `ahead` of them.
INLINE void add_rows(const Operands* op, Columns* columns, ulong i, long step, uint count, ulong width, long ahead) {
  for (uint row = 0; row < count; ++row) {
    const global term_t* x = op->term_data + i + row * step;
    for (ulong k = 0; k < width; k += 64 / TERM_SIZE) prefetch_later(x + k + ahead);
    _Pragma("clang loop vectorize_width(64 / TERM_SIZE) interleave_count(1)") for (ulong k = 0; k < width; ++k) {
      columns->ends[k] = !TERM_IS_FLOAT && SEEK_LOWEST ? min(columns->ends[k], x[k]) : max(columns->ends[k], x[k]);
      if (!TERM_IS_FLOAT) continue;
      columns->least_signed[k] = min(columns->least_signed[k], (SignedBits)x[k]);
      columns->greatest_signed[k] = max(columns->greatest_signed[k], (SignedBits)x[k]);
    }
  }
}

#define TOTAL_ADDS_COLUMNS

// The column has at least one term.
INLINE void total_add_column(total_t* best, const Columns* columns, ulong k, uint rows) {
  *best = max(*best, rank_of(columns->ends[k]));
  if (TERM_IS_FLOAT) *best = max(*best, max(rank_of(columns->least_signed[k]), rank_of(columns->greatest_signed[k])));
}
