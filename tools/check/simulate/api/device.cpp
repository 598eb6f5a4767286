// The device as the program sees it, its queues, and contexts, through which Oclgrind explains its errors.
#include <cstdlib>
#include <cstring>
#include <deque>

#include "check/intercept/guard.hpp"
#include "check/report/channel.hpp"
#include "check/simulate/api/hooks.hpp"

namespace cltally::check {
namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

struct UsersCallback {
  Notify notify;
  void* data;
};

std::size_t local_memory_limit() {
  const char* bytes = std::getenv(channel::local_memory_variable);
  return bytes == nullptr ? 0 : std::strtoull(bytes, nullptr, 10);
}

cl_int answer(const void* value, size_t value_size, size_t capacity, void* into, size_t* size_needed) {
  if (size_needed != nullptr) *size_needed = value_size;
  if (into == nullptr) return CL_SUCCESS;
  if (capacity < value_size) return CL_INVALID_VALUE;
  std::memcpy(into, value, value_size);
  return CL_SUCCESS;
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* into,
                                   size_t* size_needed) {
  if (name == CL_DEVICE_TYPE || name == CL_DEVICE_LOCAL_MEM_SIZE) {
    const cl_ulong value = name == CL_DEVICE_TYPE ? CL_DEVICE_TYPE_GPU : local_memory_limit();
    return answer(&value, sizeof value, capacity, into, size_needed);
  }
  if (name == CL_DRIVER_VERSION) {
    // Programs key their caches of binaries on this, and plain Oclgrind's binaries lack the source.
    const std::string version =
        query_text(simulator().clGetDeviceInfo, device, name) + " cltally " CLTALLY_VERSION_TEXT;
    return answer(version.c_str(), version.size() + 1, capacity, into, size_needed);
  }
  return simulator().clGetDeviceInfo(device, name, capacity, into, size_needed);
}

/// Oclgrind passes the context's user data as the second argument instead of the last.
void CL_CALLBACK on_error(const char* text, const void* users_callback, size_t /*size*/, void* /*unused*/) {
  // The explanation, if there is one, is the line after the error's name.
  const char* name = std::strstr(text, "Error:");
  const char* explanation = name == nullptr ? nullptr : std::strstr(name, "\n\t");
  if (explanation != nullptr && current_call() != nullptr) {
    current_call()->driver_message.assign(explanation + 2, std::strcspn(explanation + 2, "\n"));
  }
  const auto* user = static_cast<const UsersCallback*>(users_callback);
  if (user != nullptr) user->notify(text, nullptr, 0, user->data);
}

UsersCallback* keep(Notify notify, void* data) {
  static auto& callbacks = *new std::deque<UsersCallback>;
  return notify == nullptr ? nullptr : &callbacks.emplace_back(UsersCallback{notify, data});
}

cl_context CL_API_CALL create_context(const cl_context_properties* properties, cl_uint count,
                                      const cl_device_id* devices, Notify notify, void* data,
                                      cl_int* status) {
  current_call()->object = nullptr;
  return simulator().clCreateContext(properties, count, devices, on_error, keep(notify, data), status);
}

cl_context CL_API_CALL create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                                Notify notify, void* data, cl_int* status) {
  return simulator().clCreateContextFromType(properties, type, on_error, keep(notify, data), status);
}

cl_int CL_API_CALL create_sub_devices(cl_device_id /*device*/, const cl_device_partition_property* /*how*/,
                                      cl_uint /*capacity*/, cl_device_id* /*devices*/, cl_uint* /*count*/) {
  return CL_INVALID_VALUE;  // Few GPUs can be partitioned.
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* status) {
  auto* device = query_device(simulator().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (size <= query<cl_ulong>(simulator().clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE))
    return simulator().clCreateBuffer(context, flags, size, host, status);
  *status = CL_INVALID_BUFFER_SIZE;
  return nullptr;
}

/// Oclgrind's clFlush waits, which would never end if this thread has yet to complete a user event.
cl_int CL_API_CALL flush(cl_command_queue queue) {
  return user_event_is_open() ? CL_SUCCESS : simulator().clFlush(queue);
}

/// Lets a program that polls an event see a command that was held back make progress.
cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t capacity, void* into,
                                  size_t* size_needed) {
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && !user_event_is_open() &&
      query<cl_int>(simulator().clGetEventInfo, event, name) > CL_COMPLETE) {
    simulator().clWaitForEvents(1, &event);
  }
  return simulator().clGetEventInfo(event, name, capacity, into, size_needed);
}

}  // namespace

void mend_device(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = get_device_info;
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
  table.clCreateSubDevices = create_sub_devices;
  table.clCreateBuffer = create_buffer;
  table.clFlush = flush;
  table.clGetEventInfo = get_event_info;
}

}  // namespace cltally::check
