// Views of device memory. Sizes and offsets count elements.
#ifndef CLTALLY_C_ARRAY_H
#define CLTALLY_C_ARRAY_H

#include "cltally/c/queue.h"
#include "cltally/c/type.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Either stored in a buffer, or computed as it is read (see input.h). A computed array can only be the input
/// of a call. An array that a call gives remembers that call: later calls and reads wait for it and report
/// its error.
typedef struct cltally_array cltally_array;

/// Allocates, without clearing.
cltally_status cltally_array_create(const cltally_queue* queue, cltally_type type, uint64_t size,
                                    cltally_array** array);
/// Views and retains your buffer.
cltally_status cltally_array_wrap(const cltally_queue* queue, cltally_type type, cl_mem buffer, uint64_t size,
                                  uint64_t offset, cltally_array** array);
/// Copies host memory, which is free again on return.
cltally_status cltally_array_copy(const cltally_queue* queue, cltally_type type, const void* data,
                                  uint64_t size, cltally_array** array);
/// A read-only array that a CPU device reads in place; other devices get a copy.
/// Keep the memory alive and unchanged until the calls that use it are done.
cltally_status cltally_array_borrow(const cltally_queue* queue, cltally_type type, const void* data,
                                    uint64_t size, cltally_array** array);
/// Shares the memory and keeps it alive.
cltally_status cltally_array_slice(const cltally_array* array, uint64_t first, uint64_t size,
                                   cltally_array** slice);
void cltally_array_release(cltally_array* array);

cltally_status cltally_array_type(const cltally_array* array, cltally_type* type);
cltally_status cltally_array_size(const cltally_array* array, uint64_t* size);
/// For your own OpenCL calls. Retain the buffer to use it beyond this array's life.
cltally_status cltally_array_buffer(const cltally_array* array, cl_mem* buffer, uint64_t* offset);
/// Happens when the call that gave this array is done; null if no call did. Valid while the array lives.
cltally_status cltally_array_event(const cltally_array* array, cl_event* event);

/// Fails with CLTALLY_INDEX_ERROR if a call that led to this array met a bad index.
cltally_status cltally_array_wait(const cltally_array* array);
/// Waits likewise, then copies every element to the host. Refused if they take more than `bytes`.
cltally_status cltally_array_read(const cltally_array* array, void* destination, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
