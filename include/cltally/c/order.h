// Quantiles, the greatest elements, sorting along an axis, and groups.
#ifndef CLTALLY_C_ORDER_H
#define CLTALLY_C_ORDER_H

#include "cltally/c/bins.h"
#include "cltally/c/segments.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cltally_quantile_options {
  size_t struct_size;
  /// By default a new array. It may not overlap an input.
  const cltally_array* into;
  /// By default the whole input is one segment.
  const cltally_segments* segments;
  /// Any float type. By default that of `into`, or else floats keep their type and integers give double.
  cltally_type type;
  cltally_wait_list after;
} cltally_quantile_options;

/// One result for each segment.
cltally_status cltally_median(const cltally_queue* queue, const cltally_array* values,
                              const cltally_quantile_options* options, cltally_array** result);
/// The same for each of the numbers at `q`, which are from 0 to 1, one after another.
cltally_status cltally_quantile(const cltally_queue* queue, const cltally_array* values, const double* q,
                                size_t q_count, const cltally_quantile_options* options,
                                cltally_array** result);
/// The same for each bin. It takes no `into`; cltally_scatter with CLTALLY_MEDIAN does.
cltally_status cltally_scatter_quantile(const cltally_queue* queue, const cltally_array* index,
                                        const cltally_array* values, const double* q, size_t q_count,
                                        const cltally_scatter_options* options, cltally_array** result);

typedef struct cltally_top_options {
  size_t struct_size;
  /// The input's shape, of `rank` lengths in C order; by default it is flat.
  const uint64_t* shape;
  size_t rank;
  /// -1 is the last.
  int axis;
  /// Gives the least elements instead, least first.
  int lowest;
  cltally_wait_list after;
} cltally_top_options;

/// The `k` greatest elements along the axis, greatest first, and their int64 positions along it.
cltally_status cltally_top_k(const cltally_queue* queue, const cltally_array* values, uint64_t k,
                             const cltally_top_options* options, cltally_array** top,
                             cltally_array** positions);

typedef struct cltally_sort_along_options {
  size_t struct_size;
  /// For a sort; by default a new array. It may not overlap an input.
  const cltally_array* into;
  int descending;
  cltally_wait_list after;
} cltally_sort_along_options;

/// Sorts along an axis of an array of this shape; -1 is the last.
cltally_status cltally_sort_along(const cltally_queue* queue, const cltally_array* keys,
                                  const uint64_t* shape, size_t rank, int axis,
                                  const cltally_sort_along_options* options, cltally_array** result);
/// The int64 positions along the axis that such a sort takes its elements from.
cltally_status cltally_argsort_along(const cltally_queue* queue, const cltally_array* keys,
                                     const uint64_t* shape, size_t rank, int axis,
                                     const cltally_sort_along_options* options, cltally_array** result);

typedef struct cltally_group_options {
  size_t struct_size;
  /// Values for each key, in rows; 1 by default. Each result has a row for each group.
  uint64_t columns;
  /// A variance divides by the count less this.
  uint64_t ddof;
  cltally_wait_list after;
} cltally_group_options;

/// Gives each key once, in ascending order, and in `results` an array for each of the `op_count` operations,
/// which may be any but CLTALLY_ARGMIN and CLTALLY_ARGMAX. After a failure all are null. It waits for the
/// device to find the number of groups.
cltally_status cltally_group_by(const cltally_queue* queue, const cltally_array* keys,
                                const cltally_array* values, const cltally_reduction* ops, size_t op_count,
                                const cltally_group_options* options, cltally_array** distinct_keys,
                                cltally_array** results);

#ifdef __cplusplus
}
#endif

#endif
