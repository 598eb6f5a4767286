// Select and its relatives, and sort. Outputs may not overlap anything else in a call, except in a sort.
#ifndef CLTALLY_C_REARRANGE_H
#define CLTALLY_C_REARRANGE_H

#include "cltally/c/input.h"
#include "cltally/c/reduce.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Results in input order, in one or more parallel columns.
typedef struct cltally_selection cltally_selection;

/// How many results there are, whether or not they fit. Waits for the device.
cltally_status cltally_selection_needed(const cltally_selection* selection, uint64_t* needed);
/// How many were written. Waits for the device.
cltally_status cltally_selection_count(const cltally_selection* selection, uint64_t* count);
cltally_status cltally_selection_capacity(const cltally_selection* selection, uint64_t* capacity);
/// The elements written to a column. Waits for the device.
cltally_status cltally_selection_kept(const cltally_selection* selection, size_t column,
                                      cltally_array** result);
/// The same as a computed array for a further call, without waiting.
cltally_status cltally_selection_input(const cltally_selection* selection, size_t column,
                                       cltally_array** result);
/// Valid while the selection lives.
cltally_status cltally_selection_event(const cltally_selection* selection, cl_event* event);
void cltally_selection_release(cltally_selection* selection);

typedef struct cltally_column {
  /// What to keep at each matching position; by default the tested element.
  const cltally_array* from;
  /// Where it goes; by default a new array.
  const cltally_array* into;
} cltally_column;

typedef struct cltally_select_options {
  size_t struct_size;
  /// None means one default column.
  const cltally_column* columns;
  size_t column_count;
  /// The most results to write; by default the size of the shortest output, or else of the input.
  uint64_t capacity;
  /// Makes `capacity` count even if it is 0.
  int has_capacity;
  cltally_wait_list after;
} cltally_select_options;

/// Keeps the positions at which `where` is true.
cltally_status cltally_select(const cltally_queue* queue, const cltally_array* values,
                              const cltally_expression* where, const cltally_select_options* options,
                              cltally_selection** result);

/// argmax by `key` over all elements, and select by `where`, reading each element once.
cltally_status cltally_argmax_and_select(const cltally_queue* queue, const cltally_array* values,
                                         cltally_type key_type, const cltally_expression* key,
                                         const cltally_expression* where,
                                         const cltally_select_options* options, cltally_future** highest,
                                         cltally_selection** selection);

/// Keeps the first position of each run of equal neighbours.
cltally_status cltally_unique(const cltally_queue* queue, const cltally_array* values,
                              const cltally_select_options* options, cltally_selection** result);

typedef struct cltally_select_positions_options {
  size_t struct_size;
  const cltally_array* into;
  /// An integer type that can hold every position. By default that of `into`, or else uint64.
  cltally_type type;
  uint64_t capacity;
  int has_capacity;
  cltally_wait_list after;
} cltally_select_positions_options;

/// The positions at which `where` is true, counted from 0.
cltally_status cltally_select_positions(const cltally_queue* queue, const cltally_array* values,
                                        const cltally_expression* where,
                                        const cltally_select_positions_options* options,
                                        cltally_selection** result);

typedef struct cltally_partition_column {
  /// What to split; by default the tested elements.
  const cltally_array* from;
  /// Where each side goes; by default a new array.
  const cltally_array* matching;
  const cltally_array* rest;
} cltally_partition_column;

typedef struct cltally_partition_options {
  size_t struct_size;
  /// None means one default column.
  const cltally_partition_column* columns;
  size_t column_count;
  cltally_wait_list after;
} cltally_partition_options;

/// Splits the positions at which `where` is true from those at which it is false.
cltally_status cltally_partition(const cltally_queue* queue, const cltally_array* values,
                                 const cltally_expression* where, const cltally_partition_options* options,
                                 cltally_selection** matching, cltally_selection** rest);

typedef struct cltally_run_length_options {
  size_t struct_size;
  const cltally_array* values_into;
  const cltally_array* lengths_into;
  /// Of the lengths: a 32- or 64-bit integer. By default that of `lengths_into`, or else uint64.
  cltally_type type;
  uint64_t capacity;
  int has_capacity;
  cltally_wait_list after;
} cltally_run_length_options;

/// Column 0 has the first element of each run, and column 1 the run's length.
cltally_status cltally_run_length_encode(const cltally_queue* queue, const cltally_array* values,
                                         const cltally_run_length_options* options,
                                         cltally_selection** result);

typedef struct cltally_record_column {
  cltally_type type;
  /// Besides the element `x` and its position `i` it sees `k`, which numbers that element's records from 0.
  cltally_expression value;
  /// By default a new array.
  const cltally_array* into;
} cltally_record_column;

typedef struct cltally_expand_options {
  size_t struct_size;
  /// By default the size of the shortest `into`. One of the two must be given.
  uint64_t capacity;
  int has_capacity;
  cltally_wait_list after;
} cltally_expand_options;

/// Each element yields `count` records, or none if that is negative.
cltally_status cltally_expand(const cltally_queue* queue, const cltally_array* values,
                              const cltally_expression* count, const cltally_record_column* columns,
                              size_t column_count, const cltally_expand_options* options,
                              cltally_selection** result);

typedef struct cltally_sort_options {
  size_t struct_size;
  /// By default new arrays. Each may be its own input. A sort by key takes both or neither.
  const cltally_array* keys_into;
  const cltally_array* values_into;
  /// Equal keys still keep their input order.
  int descending;
  cltally_wait_list after;
} cltally_sort_options;

/// Stable. -0 equals +0, and all NaNs are equal and above infinity.
cltally_status cltally_sort(const cltally_queue* queue, const cltally_array* keys,
                            const cltally_sort_options* options, cltally_array** result);
/// Moves each value, of any type, with its key.
cltally_status cltally_sort_by_key(const cltally_queue* queue, const cltally_array* keys,
                                   const cltally_array* values, const cltally_sort_options* options,
                                   cltally_array** sorted_keys, cltally_array** sorted_values);

#ifdef __cplusplus
}
#endif

#endif
