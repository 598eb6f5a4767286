// Reduce and scan in segments: along axes, between offsets, or in runs of equal keys.
#ifndef CLTALLY_C_SEGMENTS_H
#define CLTALLY_C_SEGMENTS_H

#include "cltally/c/rearrange.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int cltally_division;
enum { CLTALLY_BY_OFFSETS = 0, CLTALLY_EACH_ROW = 1, CLTALLY_EACH_COLUMN = 2, CLTALLY_ALONG_AXES = 3 };

typedef struct cltally_segments {
  cltally_division division;
  /// By offsets: segment s runs from `offsets[s]` up to `offsets[s + 1]`.
  const cltally_array* offsets;
  /// Each row or column: the shape of a 2-D array that is stored row after row.
  uint64_t rows;
  uint64_t columns;
  /// Along axes: the input's shape, and the axes to reduce or scan, where -1 is the last.
  const uint64_t* shape;
  size_t rank;
  const int* axes;
  size_t axis_count;
} cltally_segments;

typedef struct cltally_segment_reduce_options {
  size_t struct_size;
  /// By default a new array. It may not overlap an input.
  const cltally_array* into;
  /// CLTALLY_ARGMIN and CLTALLY_ARGMAX work only along axes.
  cltally_reduction op;
  /// Takes the place of `op`.
  const cltally_operator* custom;
  /// Of a sum, a count or a moment; by default that of `into`, if any. Other results have the values' type.
  cltally_type type;
  cltally_precision precision;
  cltally_wait_list after;
  /// Where in `into` the results along axes go; by default they follow each other.
  const cltally_layout* layout;
  /// See cltally_moment_options.
  uint64_t ddof;
} cltally_segment_reduce_options;

/// One result for each segment.
cltally_status cltally_reduce_segments(const cltally_queue* queue, const cltally_array* values,
                                       const cltally_segments* segments,
                                       const cltally_segment_reduce_options* options, cltally_array** result);

typedef struct cltally_segment_scan_options {
  size_t struct_size;
  /// It may be `values` itself but may not overlap an input otherwise.
  const cltally_array* into;
  cltally_reduction op;
  const cltally_operator* custom;
  /// Leaves each element out of its own prefix, so that each segment starts with the identity.
  int exclusive;
  cltally_type type;
  cltally_precision precision;
  cltally_wait_list after;
  const cltally_layout* layout;
} cltally_segment_scan_options;

/// A scan that starts again in each segment.
cltally_status cltally_scan_segments(const cltally_queue* queue, const cltally_array* values,
                                     const cltally_segments* segments,
                                     const cltally_segment_scan_options* options, cltally_array** result);

/// A scan that starts again in each run of equal neighbouring keys.
cltally_status cltally_scan_by_key(const cltally_queue* queue, const cltally_array* keys,
                                   const cltally_array* values, const cltally_segment_scan_options* options,
                                   cltally_array** result);

typedef struct cltally_reduce_by_key_options {
  size_t struct_size;
  const cltally_array* keys_into;
  const cltally_array* totals_into;
  cltally_reduction op;
  const cltally_operator* custom;
  cltally_type type;
  cltally_precision precision;
  /// The most runs to write; by default the size of the shortest output, or else of the input.
  uint64_t capacity;
  int has_capacity;
  cltally_wait_list after;
  uint64_t ddof;
} cltally_reduce_by_key_options;

/// Reduces each such run. Column 0 has the runs' keys, and column 1 their results.
cltally_status cltally_reduce_by_key(const cltally_queue* queue, const cltally_array* keys,
                                     const cltally_array* values,
                                     const cltally_reduce_by_key_options* options,
                                     cltally_selection** result);

#ifdef __cplusplus
}
#endif

#endif
