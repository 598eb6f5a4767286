// OpenCL objects made as a user of the library would make them.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "cltally/queue.hpp"

namespace cltally::test {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;

/// Ends the test as skipped if an OpenCL object is null, as all are on CUDA.
inline void skip_without(const void* object) {
  if (object != nullptr) return;
  [] { GTEST_SKIP() << "it needs OpenCL's own objects"; }();
  // GoogleTest takes this one for a result that it already has.
  throw ::testing::AssertionException({::testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

inline void require_success(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

/// `info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT)`
template <class T, class Query, class Handle>
T info(Query query, Handle handle, cl_uint name) {
  skip_without(handle);
  T value{};
  require_success(query(handle, name, sizeof(T), &value, nullptr));
  return value;
}

inline Owned<cl_mem> make_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes,
                                 void* host = nullptr) {
  skip_without(context);
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(clCreateBuffer(context, flags, bytes, host, &status), clReleaseMemObject);
  require_success(status);
  return buffer;
}

inline Owned<cl_mem> make_sub_buffer(cl_mem parent, std::size_t origin, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  const cl_buffer_region region{origin, bytes};
  Owned<cl_mem> buffer(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
                       clReleaseMemObject);
  require_success(status);
  return buffer;
}

/// Another command queue with the context and device of `beside`.
inline Owned<cl_command_queue> make_command_queue(const Queue& beside,
                                                  cl_command_queue_properties properties = 0) {
  skip_without(beside.context());
  cl_int status = CL_SUCCESS;
  Owned<cl_command_queue> made(
      clCreateCommandQueue(beside.context(), beside.device().id, properties, &status), clReleaseCommandQueue);
  require_success(status);
  return made;
}

/// The device and path of `like` in a new context, which has no programs yet.
inline Queue in_new_context(const Queue& like) {
  skip_without(like.context());
  cl_int status = CL_SUCCESS;
  const Owned<cl_context> context(clCreateContext(nullptr, 1, &like.device().id, nullptr, nullptr, &status),
                                  clReleaseContext);
  require_success(status);
  const Owned<cl_command_queue> made(clCreateCommandQueue(context.get(), like.device().id, 0, &status),
                                     clReleaseCommandQueue);
  require_success(status);
  return Queue(made.get(), like.path());
}

inline Owned<cl_event> make_user_event(cl_context context) {
  skip_without(context);
  cl_int status = CL_SUCCESS;
  Owned<cl_event> event(clCreateUserEvent(context, &status), clReleaseEvent);
  require_success(status);
  return event;
}

}  // namespace cltally::test
