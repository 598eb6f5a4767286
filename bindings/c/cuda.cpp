#include "cltally/cuda.hpp"

#include "arguments.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

cltally_status cltally_queue_cuda_stream(const cltally_queue* queue, CUstream_st** stream) {
  return answer(stream, "stream", [&] { return cuda_stream(queue_of(queue)); });
}

cltally_status cltally_array_wrap_cuda(const cltally_queue* queue, cltally_type type, void* pointer,
                                       uint64_t size, cltally_array** array) {
  return give(array, "array", [&] { return cuda_array(queue_of(queue), type_from(type), pointer, size); });
}

cltally_status cltally_array_cuda_pointer(const cltally_array* array, void** pointer) {
  return answer(pointer, "pointer", [&] { return cuda_pointer(stored(array, "array")).get(); });
}
