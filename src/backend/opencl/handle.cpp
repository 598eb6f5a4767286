#include "backend/opencl/handle.hpp"

#include "cltally/error.hpp"

namespace cltally::detail {
namespace {

const char* meaning(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources, or a kernel faulted";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "a command that it waited for failed";
    case CL_INVALID_CONTEXT:
      return "an object belongs to another context";
    case CL_INVALID_COMMAND_QUEUE:
      return "the queue is not valid";
    case CL_INVALID_MEM_OBJECT:
      return "a buffer is not valid";
    case CL_INVALID_EVENT:
    case CL_INVALID_EVENT_WAIT_LIST:
      return "an event is not valid";
    case CL_INVALID_BUFFER_SIZE:
      return "the buffer is too large for the device";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the device cannot run a work-group of this size; CLTALLY_MASK=group=32 asks for smaller ones";
    default:
      return "the driver refused it";
  }
}

}  // namespace

void check(cl_int status, const char* function) {
  if (status == CL_SUCCESS) return;
  throw DeviceError(std::string(function) + " failed: " + meaning(status) + " (OpenCL status " +
                    std::to_string(status) + ")");
}

}  // namespace cltally::detail
