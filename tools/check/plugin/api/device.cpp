// The device as the program sees it, and contexts, through which Oclgrind explains its errors.
#include <cstdlib>
#include <cstring>
#include <deque>

#include "check/channel.hpp"
#include "check/plugin/api/failures.hpp"

namespace cltally::check {
namespace {

using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

struct UsersCallback {
  Notify notify;
  void* data;
};

cl_int answer(const void* value, size_t value_size, size_t capacity, void* into, size_t* size_needed) {
  if (size_needed != nullptr) *size_needed = value_size;
  if (into == nullptr) return CL_SUCCESS;
  if (capacity < value_size) return CL_INVALID_VALUE;
  std::memcpy(into, value, value_size);
  return CL_SUCCESS;
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* into,
                                   size_t* size_needed) {
  Call& call = *current_call();
  call.detail = name;
  size_t size = 0;
  if (into != nullptr && simulator().clGetDeviceInfo(device, name, 0, nullptr, &size) == CL_SUCCESS &&
      capacity < size) {
    call.simulator_message =
        "param_value_size is " + std::to_string(capacity) + ", but the answer takes " + counted(size, "byte");
  }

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
    current_call()->simulator_message.assign(explanation + 2, std::strcspn(explanation + 2, "\n"));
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
  current_call()->is_harmless = true;  // The usual way to ask whether there is such a device.
  return simulator().clCreateContextFromType(properties, type, on_error, keep(notify, data), status);
}

cl_int CL_API_CALL create_sub_devices(cl_device_id /*device*/, const cl_device_partition_property* /*how*/,
                                      cl_uint /*capacity*/, cl_device_id* /*devices*/, cl_uint* /*count*/) {
  current_call()->is_harmless = true;  // Few GPUs can be partitioned.
  return CL_INVALID_VALUE;
}

}  // namespace

std::size_t local_memory_limit() {
  const char* bytes = std::getenv(channel::local_memory_variable);
  return bytes == nullptr ? 0 : std::strtoull(bytes, nullptr, 10);
}

void hook_device(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = get_device_info;
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
  table.clCreateSubDevices = create_sub_devices;
}

}  // namespace cltally::check
