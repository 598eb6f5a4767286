// A CPU's exact sums of narrow floats down the columns of an array. Each column has a plain double and the sizes
// of its terms, and only passes them to its accumulator after many rows. See fold/wide_strip.cl.
#define COLUMN_BITS 9
#define COLUMN_ROWS (1 << COLUMN_BITS)

typedef struct __attribute__((aligned(64))) {
  double sums[STRIP];
  uint smallest[STRIP];
  uint largest[STRIP];
} Columns;

INLINE void put_columns(Columns* columns, ulong eight, double8 sums, Sizes8 sizes) {
  ((double8*)columns->sums)[eight] = sums;
  ((uint8*)columns->smallest)[eight] = sizes.smallest;
  ((uint8*)columns->largest)[eight] = sizes.largest;
}

// `width` is a multiple of 8.
INLINE void clear_columns(Columns* columns, uint width) {
  for (uint k = 0; k < width / 8; ++k) put_columns(columns, k, 0, no_sizes8());
}

// Adds `count` rows, `step` apart from element i on, and prefetches what lies `ahead` of them.
INLINE void add_rows(const Operands* op, Columns* columns, ulong i, long step, uint count, ulong width, long ahead) {
  ulong k = 0;
  for (; k + 8 <= width; k += 8) {
    double8 sums = ((double8*)columns->sums)[k / 8];
    Sizes8 sizes = {((uint8*)columns->smallest)[k / 8], ((uint8*)columns->largest)[k / 8]};
    UNROLLED for (uint row = 0; row < count; ++row) {
      prefetch_later(op->term_data + i + k + row * step + ahead);
      const Terms8 bits = vload8(0, op->term_data + i + k + row * step);
      sums += eight_doubles(bits);
      include_sizes(&sizes, bits);
    }
    put_columns(columns, k / 8, sums, sizes);
  }
  ROLLED for (; k < width; ++k) {
    Sizes sizes = {columns->smallest[k], columns->largest[k]};
    UNROLLED for (uint row = 0; row < count; ++row) {
      columns->sums[k] += term_decode(op->term_data[i + k + row * step]);
      include_size(&sizes, op->term_data[i + k + row * step]);
    }
    columns->smallest[k] = sizes.smallest;
    columns->largest[k] = sizes.largest;
  }
}

#define ${NAME}_ADDS_COLUMNS

// The column has `rows` terms, at most COLUMN_ROWS.
INLINE void ${name}_add_column(${name}_t* sum, const Columns* columns, ulong k, uint rows) {
  ${name}_add_rounded(sum, columns->sums[k], (Sizes){columns->smallest[k], columns->largest[k]}, 32 - clz(rows - 1));
}

#if TERM_SIZE == 4 && RESULT_SIZE == 4 && !HAS_INITIAL
#define ${NAME}_SUMS_FEW_ROWS

// A few rows stay in registers, and go straight to the results from `slot` on. False if there are too many,
// or if any result is in doubt.
INLINE bool sum_few_rows(const Operands* op, ulong i, long step, ulong rows, uint width, ulong slot) {
  if (rows > 7 || width < 8) return false;
  int8 is_unsure = 0;
  for (uint next = 0; next < width; next += 8) {
    const uint k = min(next, width - 8);
    double8 sums = 0;
    Sizes8 sizes = no_sizes8();
    ROLLED for (uint row = 0; row < rows; ++row) {
      prefetch_later(op->term_data + i + k + row * step + STRIP);
      const Terms8 bits = vload8(0, op->term_data + i + k + row * step);
      sums += eight_doubles(bits);
      include_sizes(&sizes, bits);
    }
    // A double holds these floats if their exponents are within 24. Other finite ones lose under 2^-45 of the largest.
    const int8 may_lose = (as_int8((sizes.largest >> 24) - (sizes.smallest >> 24)) > 24) & (sizes.largest < 2 * TERM_INFINITY);
    const double8 margins = eight_doubles(sizes.largest / 2 & as_uint8(may_lose)) * 0x1p-44;
    const float8 high = convert_float8(sums + margins);
    is_unsure |= convert_float8(sums - margins) < high;
    result_t y[8];
    vstore8(high == high ? as_uint8(high) : (uint8)RESULT_NAN, 0, y);
    UNROLLED for (uint lane = 0; lane < 8; ++lane) result_store(op, slot + k + lane, y[lane]);
  }
  return !any(is_unsure);
}
#endif
