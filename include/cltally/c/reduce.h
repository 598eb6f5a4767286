// Sums, extremes and scans of a whole array.
#ifndef CLTALLY_C_REDUCE_H
#define CLTALLY_C_REDUCE_H

#include "cltally/c/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A small result that stays on the device until it is asked for.
typedef struct cltally_future cltally_future;

typedef int cltally_part;
enum {
  /// The total or the extreme; a summary's sum.
  CLTALLY_PART_VALUE = 0,
  /// Of an argmin or argmax. It has an id if its input was gathered.
  CLTALLY_PART_POSITION = 1,
  CLTALLY_PART_ID = 2,
  /// Of a summary.
  CLTALLY_PART_COUNT = 3,
  CLTALLY_PART_MIN = 4,
  CLTALLY_PART_MAX = 5
};

/// Waits, and stores one part as `type`, which the destination must have. A float type rounds; an integer
/// type that cannot hold it is refused. An extreme of no elements gives CLTALLY_NO_VALUE.
cltally_status cltally_future_part(const cltally_future* future, cltally_part part, cltally_type type,
                                   void* destination);
/// The same for CLTALLY_PART_VALUE.
cltally_status cltally_future_get(const cltally_future* future, cltally_type type, void* destination);
cltally_status cltally_future_wait(const cltally_future* future);
/// Valid while the future lives.
cltally_status cltally_future_event(const cltally_future* future, cl_event* event);
void cltally_future_release(cltally_future* future);

typedef int cltally_precision;
enum {
  /// The true sum, rounded once to nearest-even: the same bits on every device.
  CLTALLY_EXACT = 0,
  /// Ordinary float additions in a fixed order: the same bits on one device and code path.
  CLTALLY_FAST = 1
};

/// What combines the elements of a segment or a bin.
typedef int cltally_reduction;
enum {
  CLTALLY_SUM = 0,
  CLTALLY_MIN = 1,
  CLTALLY_MAX = 2,
  CLTALLY_ARGMIN = 3,
  CLTALLY_ARGMAX = 4,
  CLTALLY_MEAN = 5,
  CLTALLY_COUNT = 6,
  CLTALLY_VARIANCE = 7,
  CLTALLY_DEVIATION = 8,
  /// For cltally_scatter and cltally_group_by.
  CLTALLY_MEDIAN = 9
};

typedef struct cltally_sum_options {
  size_t struct_size;
  /// The result's type; cltally_total_type() by default.
  cltally_type type;
  cltally_precision precision;
  cltally_wait_list after;
} cltally_sum_options;

/// Lane by lane for vectors; 0 if there are no elements.
cltally_status cltally_sum(const cltally_queue* queue, const cltally_array* values,
                           const cltally_sum_options* options, cltally_future** result);

typedef struct cltally_dot_options {
  size_t struct_size;
  cltally_type type;
  cltally_wait_list after;
} cltally_dot_options;

/// The true sum of the true products `a[i] * b[i]`, rounded once.
cltally_status cltally_dot(const cltally_queue* queue, const cltally_array* a, const cltally_array* b,
                           const cltally_dot_options* options, cltally_future** result);

typedef struct cltally_extreme_options {
  size_t struct_size;
  cltally_wait_list after;
} cltally_extreme_options;

/// NaN wins, and -0 is below +0.
cltally_status cltally_min(const cltally_queue* queue, const cltally_array* values,
                           const cltally_extreme_options* options, cltally_future** result);
cltally_status cltally_max(const cltally_queue* queue, const cltally_array* values,
                           const cltally_extreme_options* options, cltally_future** result);
/// The first position among equals, where -0 equals +0. The first NaN wins.
cltally_status cltally_argmin(const cltally_queue* queue, const cltally_array* values,
                              const cltally_extreme_options* options, cltally_future** result);
cltally_status cltally_argmax(const cltally_queue* queue, const cltally_array* values,
                              const cltally_extreme_options* options, cltally_future** result);

typedef struct cltally_summary_options {
  size_t struct_size;
  /// The sum's type.
  cltally_type type;
  cltally_wait_list after;
} cltally_summary_options;

/// Count, sum, min and max in one pass.
cltally_status cltally_summarize(const cltally_queue* queue, const cltally_array* values,
                                 const cltally_summary_options* options, cltally_future** result);

/// An associative OpenCL C expression over an earlier value `a` and a later one `b`, such as "a * b".
typedef struct cltally_operator {
  const char* text;
  /// An expression for the value that changes no other, such as "1".
  const char* identity;
  /// Any functions that they call, or null.
  const char* definitions;
} cltally_operator;

typedef struct cltally_reduce_options {
  size_t struct_size;
  /// Converted to the elements' type. It comes before the first of them.
  cltally_value initial;
  cltally_wait_list after;
} cltally_reduce_options;

/// All elements combined, in order; `initial` or the identity if there are none.
cltally_status cltally_reduce(const cltally_queue* queue, const cltally_array* values,
                              const cltally_operator* op, const cltally_reduce_options* options,
                              cltally_future** result);

typedef struct cltally_scan_options {
  size_t struct_size;
  /// By default a new array. It may be the input itself but may not overlap it otherwise.
  const cltally_array* into;
  /// Leaves each element out of its own prefix.
  int exclusive;
  /// Converted to the result's type. It comes once, before the first element.
  cltally_value initial;
  /// The result's type; cltally_total_type() by default, or that of `into`.
  cltally_type type;
  cltally_precision precision;
  /// Takes the place of addition. `type` and `precision` must then be left out.
  const cltally_operator* custom;
  cltally_wait_list after;
} cltally_scan_options;

/// Running sums. With `into`, here and elsewhere, `result` is a new handle to it that knows of this call.
cltally_status cltally_scan(const cltally_queue* queue, const cltally_array* values,
                            const cltally_scan_options* options, cltally_array** result);

#ifdef __cplusplus
}
#endif

#endif
