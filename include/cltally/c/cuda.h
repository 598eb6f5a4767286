// Calls on your CUDA stream and your device memory. Nothing of CUDA is needed to build with this.
#ifndef CLTALLY_C_CUDA_H
#define CLTALLY_C_CUDA_H

#include "cltally/c/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What cudaStream_t and CUstream point to.
struct CUstream_st;

/// Borrows your stream, which must outlast the queue and its arrays. A default stream is that of the thread's
/// current device. The options may not name a device.
cltally_status cltally_queue_wrap_cuda(struct CUstream_st* stream, const cltally_queue_options* options,
                                       cltally_queue** queue);
cltally_status cltally_queue_cuda_stream(const cltally_queue* queue, struct CUstream_st** stream);

/// Views your device memory. Keep that until the calls that use it are done, or free it in the stream's
/// order.
cltally_status cltally_array_wrap_cuda(const cltally_queue* queue, cltally_type type, void* pointer,
                                       uint64_t size, cltally_array** array);
/// The first element, for your own kernels. Valid while the array lives.
cltally_status cltally_array_cuda_pointer(const cltally_array* array, void** pointer);

#ifdef __cplusplus
}
#endif

#endif
