// Results that are built up chunk by chunk. Each has the bits of one call on all the chunks in order.
#ifndef CLTALLY_C_ACCUMULATORS_H
#define CLTALLY_C_ACCUMULATORS_H

#include "cltally/c/input.h"
#include "cltally/c/moments.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Either an array, or host memory of any size, which passes through the device a part at a time.
typedef struct cltally_chunk {
  const cltally_array* array;
  cltally_type type;
  const void* data;
  uint64_t size;
} cltally_chunk;

/// For one thread at a time.
typedef struct cltally_accumulator cltally_accumulator;

/// `type` is the result's, or CLTALLY_DEFAULT_TYPE.
cltally_status cltally_sum_accumulator(const cltally_queue* queue, cltally_type terms, cltally_type type,
                                       cltally_accumulator** accumulator);
/// `sought` is CLTALLY_MIN, CLTALLY_MAX, CLTALLY_ARGMIN or CLTALLY_ARGMAX.
cltally_status cltally_extreme_accumulator(const cltally_queue* queue, cltally_type values,
                                           cltally_reduction sought, cltally_accumulator** accumulator);

/// Fields that cltally_bincount_options has mean the same here.
typedef struct cltally_bincount_accumulator_options {
  size_t struct_size;
  /// The weights' type. Without it each index counts 1.
  cltally_type weights;
  cltally_type type;
  int base;
  cltally_out_of_range out_of_range;
  uint64_t columns;
} cltally_bincount_accumulator_options;

cltally_status cltally_bincount_accumulator(const cltally_queue* queue, uint64_t bins,
                                            const cltally_bincount_accumulator_options* options,
                                            cltally_accumulator** accumulator);

typedef struct cltally_histogram_accumulator_options {
  size_t struct_size;
  cltally_type weights;
  cltally_type type;
  uint64_t columns;
} cltally_histogram_accumulator_options;

/// Edges for each of one to three axes.
cltally_status cltally_histogram_accumulator(const cltally_queue* queue, cltally_edges* const* edges,
                                             size_t axis_count,
                                             const cltally_histogram_accumulator_options* options,
                                             cltally_accumulator** accumulator);

/// Fields that cltally_scan_options has mean the same here.
typedef struct cltally_scan_accumulator_options {
  size_t struct_size;
  int exclusive;
  cltally_type type;
  cltally_value initial;
} cltally_scan_accumulator_options;

/// A scan with a carry, which is never rounded.
cltally_status cltally_scan_accumulator(const cltally_queue* queue, cltally_type terms,
                                        const cltally_scan_accumulator_options* options,
                                        cltally_accumulator** accumulator);

/// Statistics of scalars, with results of this shape. `wanted` may have any reduction but the positions of
/// extremes. The count, the sum and the mean always come too, and a variance brings the deviation.
cltally_status cltally_statistics_accumulator(const cltally_queue* queue, cltally_type terms,
                                              const uint64_t* shape, size_t rank,
                                              const cltally_reduction* wanted, size_t wanted_count,
                                              cltally_accumulator** accumulator);

/// The same for each distinct key. To add, give the keys and then the values as two chunks.
cltally_status cltally_group_accumulator(const cltally_queue* queue, cltally_type keys, cltally_type terms,
                                         const cltally_reduction* wanted, size_t wanted_count,
                                         cltally_accumulator** accumulator);
/// The `k` greatest scalars, or the `lowest`, along an axis that each chunk makes longer. `shape` has the
/// others.
cltally_status cltally_top_accumulator(const cltally_queue* queue, cltally_type values, uint64_t k,
                                       const uint64_t* shape, size_t rank, int lowest,
                                       cltally_accumulator** accumulator);

/// One that goes its own way from here on.
cltally_status cltally_accumulator_copy(const cltally_accumulator* accumulator, cltally_accumulator** copy);
/// Gives the accumulator as bytes, which load on any device and in every later release. `needed` gets their
/// number. They are written unless `saved` is null, and must then fit in `bytes`.
cltally_status cltally_accumulator_save(const cltally_accumulator* accumulator, void* saved, size_t bytes,
                                        size_t* needed);
/// Refuses bytes that are damaged.
cltally_status cltally_accumulator_load(const cltally_queue* queue, const void* saved, size_t bytes,
                                        cltally_accumulator** accumulator);

void cltally_accumulator_release(cltally_accumulator* accumulator);

/// `values` has a chunk for each axis of a histogram, and otherwise one. Give `weights` if, and only if, the
/// options named their type. It waits for the device, so the chunks' memory is free again on return. After
/// a bad index, whose position counts from the first chunk, the accumulator is unchanged.
cltally_status cltally_accumulator_add(cltally_accumulator* accumulator, const cltally_chunk* values,
                                       size_t value_count, const cltally_chunk* weights);
/// For statistics with several results: adds a segment to each,
cltally_status cltally_accumulator_add_segments(cltally_accumulator* accumulator, const cltally_array* values,
                                                const cltally_segments* segments);
/// or adds values, in rows, to the bins along the first axis of their shape.
cltally_status cltally_accumulator_scatter(cltally_accumulator* accumulator, const cltally_chunk* index,
                                           const cltally_chunk* values,
                                           const cltally_gather_options* options);
/// For a top with other axes: adds a chunk of this shape along `axis`.
cltally_status cltally_accumulator_add_along(cltally_accumulator* accumulator, const cltally_array* values,
                                             const uint64_t* shape, size_t rank, int axis);
/// A scan's way to add: gives the chunk's prefixes, in `into` or, if that is null, in a new array.
cltally_status cltally_accumulator_scan(cltally_accumulator* accumulator, const cltally_array* values,
                                        const cltally_array* into, cltally_array** result);
/// The same in host memory. `prefixes` takes `values->size` elements of the result's type, and has `bytes`.
cltally_status cltally_accumulator_scan_host(cltally_accumulator* accumulator, const cltally_chunk* values,
                                             void* prefixes, size_t bytes);
/// Appends what `other`, which may be on another device, has taken. It is of the same kind; for a scan, a
/// sum.
cltally_status cltally_accumulator_merge(cltally_accumulator* accumulator, const cltally_accumulator* other);
/// The elements taken so far.
cltally_status cltally_accumulator_size(const cltally_accumulator* accumulator, uint64_t* size);

/// The sum or extreme so far. Its event is null. More may be added afterwards.
cltally_status cltally_accumulator_result(const cltally_accumulator* accumulator, cltally_future** result);
/// The bins so far, in a new array.
cltally_status cltally_accumulator_bins(const cltally_accumulator* accumulator, cltally_array** result);
/// One of the statistics so far, in a new array.
cltally_status cltally_accumulator_statistic(const cltally_accumulator* accumulator,
                                             cltally_reduction statistic,
                                             const cltally_moment_options* options, cltally_array** result);
/// The keys of the groups so far, in a new array.
cltally_status cltally_accumulator_keys(const cltally_accumulator* accumulator, cltally_array** result);
/// The top so far, with `k` along the last axis.
cltally_status cltally_accumulator_top(const cltally_accumulator* accumulator, cltally_array** top,
                                       cltally_array** positions);

/// The collectives of a group of processes. Each works in place, on 1 to 2^24 words, and returns 0 if it did.
typedef struct cltally_ranks {
  /// This process's number, from 0.
  int rank;
  void* context;
  /// MPI_Allreduce with MPI_SUM.
  int (*sum)(uint64_t* words, size_t count, void* context);
  /// MPI_Allreduce with MPI_MIN.
  int (*least)(int64_t* words, size_t count, void* context);
  /// MPI_Exscan with MPI_SUM.
  int (*sum_before)(uint64_t* words, size_t count, void* context);
} cltally_ranks;

/// Collective: gives each rank the merger of all ranks' accumulators, in rank order. Not for scans.
cltally_status cltally_accumulator_all_reduce(cltally_accumulator* accumulator, const cltally_ranks* ranks);
/// Collective: the exact prefixes of this rank's part of an input that starts at rank 0.
cltally_status cltally_scan_over_ranks(const cltally_ranks* ranks, const cltally_queue* queue,
                                       const cltally_array* values,
                                       const cltally_scan_accumulator_options* options,
                                       cltally_array** result);

#ifdef __cplusplus
}
#endif

#endif
