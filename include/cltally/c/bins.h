// Bincount and its relatives. A field that cltally_bincount_options has means the same in the others.
#ifndef CLTALLY_C_BINS_H
#define CLTALLY_C_BINS_H

#include "cltally/c/input.h"
#include "cltally/c/reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cltally_bincount_options {
  size_t struct_size;
  /// By default a new array. It may not overlap an input.
  const cltally_array* into;
  /// By default the size of `into`. With neither, just enough for the largest index; the call then waits
  /// for the device to find it.
  uint64_t bins;
  /// Makes `bins` count even if it is 0.
  int has_bins;
  /// Weights for each index, in rows; 1 by default. The result has a row for each bin.
  uint64_t columns;
  /// The positions in `index`, from 0, that take part; by default all.
  const cltally_array* rows;
  /// The index of the first bin: 0 or 1.
  int base;
  cltally_out_of_range out_of_range;
  /// Adds to what `into` holds, with one rounding. After a bad index `into` is unchanged.
  int add;
  /// The result's type; cltally_total_type() of the weights by default, int64 for counts, or that of `into`.
  cltally_type type;
  cltally_wait_list after;
  /// With a row-major shape of so many `dimensions` for `index`, each index replaces only its element's
  /// coordinate along `axis`. The result has that shape, with `bins` along the axis. There are weights for
  /// each element, or else for each position along the axis, and `rows` lists positions along it.
  const uint64_t* shape;
  size_t dimensions;
  size_t axis;
} cltally_bincount_options;

/// `result[index[i] - base] += weights[i]`, exactly. With null weights each index counts 1.
cltally_status cltally_bincount(const cltally_queue* queue, const cltally_array* index,
                                const cltally_array* weights, const cltally_bincount_options* options,
                                cltally_array** result);

typedef struct cltally_scatter_options {
  size_t struct_size;
  const cltally_array* into;
  uint64_t bins;
  int has_bins;
  uint64_t columns;
  const cltally_array* rows;
  int base;
  cltally_out_of_range out_of_range;
  /// For min and max: what `into` holds takes part.
  int add;
  /// A mean may have any float type.
  cltally_type type;
  /// What an empty bin holds, instead of the identity, -1 for a position, or NaN for a mean.
  cltally_value empty;
  cltally_wait_list after;
  const uint64_t* shape;
  size_t dimensions;
  size_t axis;
  /// See cltally_moment_options.
  uint64_t ddof;
} cltally_scatter_options;

/// Combines the values that go to each bin. `op` is any but CLTALLY_SUM, for which there is bincount.
cltally_status cltally_scatter(const cltally_queue* queue, const cltally_array* index,
                               const cltally_array* values, cltally_reduction op,
                               const cltally_scatter_options* options, cltally_array** result);

/// Bin b takes `values[b] <= x < values[b + 1]`, and the last bin its upper edge too.
/// Keep the edges between calls: they hold a table on the device.
typedef struct cltally_edges cltally_edges;

cltally_status cltally_edges_create(const double* values, size_t count, cltally_edges** edges);
/// As NumPy's linspace.
cltally_status cltally_edges_even(uint64_t bins, double low, double high, cltally_edges** edges);
/// Even edges from the least value to the greatest. Waits for the device.
cltally_status cltally_edges_spanning(const cltally_queue* queue, const cltally_array* values, uint64_t bins,
                                      const cltally_extreme_options* options, cltally_edges** edges);
/// There is one more than there are bins. They are valid while the edges live.
cltally_status cltally_edges_values(const cltally_edges* edges, const double** values, size_t* count);
void cltally_edges_release(cltally_edges* edges);

typedef struct cltally_histogram_axis {
  const cltally_array* values;
  const cltally_edges* edges;
} cltally_histogram_axis;

typedef struct cltally_histogram_options {
  size_t struct_size;
  const cltally_array* into;
  /// Without weights each sample counts 1.
  const cltally_array* weights;
  uint64_t columns;
  int add;
  cltally_type type;
  cltally_wait_list after;
} cltally_histogram_options;

/// One to three axes, the last varying fastest. A sample with a NaN, or beyond the edges, is left out.
cltally_status cltally_histogram(const cltally_queue* queue, const cltally_histogram_axis* axes,
                                 size_t axis_count, const cltally_histogram_options* options,
                                 cltally_array** result);

/// A bincount whose indices stay the same for many arrays of weights. Threads may share it.
typedef struct cltally_plan cltally_plan;

typedef struct cltally_plan_options {
  size_t struct_size;
  uint64_t bins;
  int has_bins;
  /// A float or double for each index, which multiplies its weights.
  const cltally_array* coefficients;
  int base;
  cltally_out_of_range out_of_range;
  cltally_wait_list after;
} cltally_plan_options;

/// Copies and checks the indices and coefficients, and waits for that.
cltally_status cltally_plan_create(const cltally_queue* queue, const cltally_array* index,
                                   const cltally_plan_options* options, cltally_plan** plan);

typedef struct cltally_csr_options {
  size_t struct_size;
  /// A float or double for each id.
  const cltally_array* coefficients;
  /// The first offset, and the id of the first weight: 0 or 1.
  int base;
  cltally_wait_list after;
} cltally_csr_options;

/// The same for a CSR matrix with a row for each bin and a column for each of `size` weights.
cltally_status cltally_plan_from_csr(const cltally_queue* queue, const cltally_array* offsets,
                                     const cltally_array* ids, uint64_t size,
                                     const cltally_csr_options* options, cltally_plan** plan);
cltally_status cltally_plan_shape(const cltally_plan* plan, uint64_t* size, uint64_t* bins);
void cltally_plan_release(cltally_plan* plan);

typedef struct cltally_apply_options {
  size_t struct_size;
  const cltally_array* into;
  uint64_t columns;
  int add;
  cltally_type type;
  cltally_wait_list after;
} cltally_apply_options;

cltally_status cltally_plan_apply(const cltally_plan* plan, const cltally_array* weights,
                                  const cltally_apply_options* options, cltally_array** result);

/// Offset k of window w lies at `w * stride + k * dilation - padding`. A stride or dilation of 0 means 1.
typedef struct cltally_window_axis {
  uint64_t image;
  uint64_t window;
  uint64_t stride;
  uint64_t padding;
  uint64_t dilation;
} cltally_window_axis;

/// The order of the values' dimensions: image, window, offset; or image, offset, window.
typedef int cltally_window_layout;
enum { CLTALLY_BY_WINDOW = 0, CLTALLY_BY_OFFSET = 1 };

typedef struct cltally_col2im_options {
  size_t struct_size;
  const cltally_array* into;
  cltally_window_layout layout;
  int add;
  cltally_type type;
  cltally_wait_list after;
} cltally_col2im_options;

/// Adds sliding windows back into their images, on one to three axes, the last varying fastest.
cltally_status cltally_col2im(const cltally_queue* queue, const cltally_array* values,
                              const cltally_window_axis* axes, size_t axis_count,
                              const cltally_col2im_options* options, cltally_array** result);

#ifdef __cplusplus
}
#endif

#endif
