// Count, mean, variance and standard deviation. Each is the true value, rounded once.
#ifndef CLTALLY_C_MOMENTS_H
#define CLTALLY_C_MOMENTS_H

#include "cltally/c/bins.h"
#include "cltally/c/segments.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cltally_moment_options {
  size_t struct_size;
  /// A variance is the sum of squared deviations over the count less this. A sample's variance takes 1.
  uint64_t ddof;
  /// Any float type. By default floats keep theirs, and integers give double.
  cltally_type type;
  cltally_wait_list after;
} cltally_moment_options;

/// The elements that are not absent. Of the options, only `after` counts.
cltally_status cltally_count(const cltally_queue* queue, const cltally_array* values,
                             const cltally_moment_options* options, cltally_future** result);
cltally_status cltally_mean(const cltally_queue* queue, const cltally_array* values,
                            const cltally_moment_options* options, cltally_future** result);
cltally_status cltally_variance(const cltally_queue* queue, const cltally_array* values,
                                const cltally_moment_options* options, cltally_future** result);
cltally_status cltally_deviation(const cltally_queue* queue, const cltally_array* values,
                                 const cltally_moment_options* options, cltally_future** result);

/// New arrays, with an element for each segment or bin. Release each of them. After a failure all are null.
typedef struct cltally_moment_arrays {
  /// Of int64.
  cltally_array* count;
  cltally_array* mean;
  cltally_array* variance;
  cltally_array* deviation;
} cltally_moment_arrays;

/// All four in one pass: of each segment, or of the whole input if `segments` is null.
cltally_status cltally_moments(const cltally_queue* queue, const cltally_array* values,
                               const cltally_segments* segments, const cltally_moment_options* options,
                               cltally_moment_arrays* result);
/// The same of each bin. It takes no `into`.
cltally_status cltally_scatter_moments(const cltally_queue* queue, const cltally_array* index,
                                       const cltally_array* values, const cltally_scatter_options* options,
                                       cltally_moment_arrays* result);

#ifdef __cplusplus
}
#endif

#endif
