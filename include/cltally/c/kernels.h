// The host's side of <cltally.cl>, the header for your own kernels.
#ifndef CLTALLY_C_KERNELS_H
#define CLTALLY_C_KERNELS_H

#include "cltally/c/rearrange.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The text of <cltally.cl> for the queue's device and code path.
cltally_status cltally_kernel_header(const cltally_queue* queue, char** text);
/// `source` behind that header, ready for clCreateProgramWithSource. Its lines keep their numbers.
cltally_status cltally_with_kernel_header(const cltally_queue* queue, const char* source, char** text);
void cltally_text_release(char* text);

/// Parallel arrays that your kernels append records to, and the counter that hands out their slots.
/// Kernels on the list's queue need no events, even if it is out of order. For one thread at a time.
typedef struct cltally_append_list cltally_append_list;

/// New arrays, one of each type. With no types it only counts.
cltally_status cltally_append_list_create(const cltally_queue* queue, const cltally_type* types,
                                          size_t type_count, uint64_t capacity, cltally_append_list** list);
/// Your arrays. The capacity is the size of the shortest.
cltally_status cltally_append_list_wrap(const cltally_queue* queue, cltally_array* const* columns,
                                        size_t column_count, cltally_append_list** list);
void cltally_append_list_release(cltally_append_list* list);

/// For the kernel's `global cltally_list*` parameter.
cltally_status cltally_append_list_counter(const cltally_append_list* list, cl_mem* counter);
cltally_status cltally_append_list_capacity(const cltally_append_list* list, uint64_t* capacity);
/// A whole array. Give its buffer to the kernel.
cltally_status cltally_append_list_column(const cltally_append_list* list, size_t column,
                                          cltally_array** array);

/// Enqueues your kernels, and returns 0 or else stops the run. It must ask for the columns each time, since
/// growing replaces them.
typedef int (*cltally_launch)(const cltally_append_list* list, void* context);

typedef struct cltally_append_options {
  size_t struct_size;
  /// If the records do not fit, the arrays grow and the kernels run again. The call then waits.
  int grow;
  /// The arrays grow no further than this.
  uint64_t max_capacity;
  int has_max_capacity;
  cltally_wait_list after;
} cltally_append_options;

/// Empties the list, calls `launch`, and gives the result.
cltally_status cltally_append_list_run(cltally_append_list* list, cltally_launch launch, void* context,
                                       const cltally_append_options* options, cltally_selection** result);

typedef struct cltally_wait_options {
  size_t struct_size;
  cltally_wait_list after;
} cltally_wait_options;

/// Empties the list; a new one is empty. If it has less room than `capacity`, new arrays replace its own.
/// Kernels on other queues must wait for `event`, which may be null and is otherwise yours to release.
cltally_status cltally_append_list_reset(cltally_append_list* list, uint64_t capacity,
                                         const cltally_wait_options* options, cl_event* event);
/// What the kernels enqueued so far have appended, in no fixed order. It views the arrays.
cltally_status cltally_append_list_result(const cltally_append_list* list,
                                          const cltally_wait_options* options, cltally_selection** result);

/// Exact sums that your kernels add to. Kernels on the same queue need no events.
typedef struct cltally_exact_bins cltally_exact_bins;

/// All zero. `terms` is CLTALLY_FLOAT or CLTALLY_DOUBLE. Bins for doubles take floats too.
cltally_status cltally_exact_bins_create(const cltally_queue* queue, uint64_t size, cltally_type terms,
                                         cltally_exact_bins** bins);
void cltally_exact_bins_release(cltally_exact_bins* bins);
/// For the kernel's `global cltally_bins*` parameter.
cltally_status cltally_exact_bins_native(const cltally_exact_bins* bins, cl_mem* native);
/// Kernels on other queues must wait for `event`, which may be null and is otherwise yours to release.
cltally_status cltally_exact_bins_clear(const cltally_exact_bins* bins, const cltally_wait_options* options,
                                        cl_event* event);

typedef struct cltally_round_options {
  size_t struct_size;
  const cltally_array* into;
  /// A float type; by default that of the terms, or of `into`.
  cltally_type type;
  /// For the bins that kernels named and that do not exist.
  cltally_out_of_range out_of_range;
  /// Adds to what `into` holds, with one rounding.
  int add;
  cltally_wait_list after;
} cltally_round_options;

/// What the kernels enqueued so far have added, each bin rounded once. The sums remain.
cltally_status cltally_exact_bins_round(const cltally_exact_bins* bins, const cltally_round_options* options,
                                        cltally_array** result);

#ifdef __cplusplus
}
#endif

#endif
