// Every OpenCL function that the library calls. The test faults.entry_points fails if one is missing.
#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "faulty_driver.hpp"
#include "ledger.hpp"

namespace cltally::test::driver {
namespace {

constexpr cl_int refusal = CL_OUT_OF_RESOURCES;
constexpr cl_int cancellation = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

template <class Function>
struct Real {
  explicit Real(const char* symbol)
      : name(symbol), function(reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol))) {}

  [[nodiscard]] bool is_refused() const { return LockedLedger()->springs_trap(name, false); }

  template <class... Arguments>
  cl_int operator()(Arguments... arguments) const {
    return is_refused() ? refusal : function(arguments...);
  }

  template <class... Arguments>
  auto create(const Object& object, cl_int* status, Arguments... arguments) const {
    cl_int answer = refusal;
    const auto handle = is_refused() ? nullptr : function(arguments..., &answer);
    if (handle != nullptr) LockedLedger()->objects[handle] = object;
    if (status != nullptr) *status = answer;
    return handle;
  }

  template <class Handle>
  cl_int retain(Handle handle) const {
    const cl_int status = (*this)(handle);
    if (status == CL_SUCCESS) LockedLedger()->retain(handle);
    return status;
  }

  /// Nobody can recover from a release that fails, so it does its work whatever it answers.
  template <class Handle>
  cl_int release(Handle handle) const {
    LockedLedger()->release(handle);
    const cl_int status = function(handle);
    return is_refused() ? refusal : status;
  }

  const char* name;
  Function* function;
};

#define REAL(function)                                     \
  ([]() -> const auto& {                                   \
    static const Real<decltype(function)> next(#function); \
    return next;                                           \
  }())

struct Command {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* waits;
  cl_event* event;
  bool blocks = false;
  bool is_empty = false;
};

/// `run` takes the wait list and the place for the event.
template <class Function, class Run>
cl_int submit(const Real<Function>& real, const Command& command, const Run& run) {
  if (command.is_empty) LockedLedger()->violations.push_back(std::string(real.name) + " has a size of 0");
  if (real.is_refused()) return refusal;
  const bool cancelled =
      LockedLedger()->admit_command(real.name, command.queue, {command.waits, command.wait_count});
  if (cancelled && command.blocks) return cancellation;
  const cl_int status = cancelled
                            ? REAL(clEnqueueMarkerWithWaitList)
                                  .function(command.queue, command.wait_count, command.waits, command.event)
                            : run(command.wait_count, command.waits, command.event);
  if (status != CL_SUCCESS) return status;
  const LockedLedger ledger;
  if (command.event != nullptr) {
    ledger->objects[*command.event] = {
        .kind = "event", .command = ledger->commands, .queue = command.queue, .cancelled = cancelled};
  }
  if (command.blocks) {
    ledger->flush(command.queue);
    ledger->awaited = ledger->commands;
  }
  return CL_SUCCESS;
}

template <class Function, class... Arguments>
cl_int enqueue(const Real<Function>& real, const Command& command, Arguments... arguments) {
  return submit(real, command,
                [&](auto... events) { return real.function(command.queue, arguments..., events...); });
}

cl_int disguised(cl_int status, cl_uint query, void* answer) {
  if (status == CL_SUCCESS && answer != nullptr && query == LockedLedger()->disguised_query) {
    *static_cast<char*>(answer) = '?';
  }
  return status;
}

}  // namespace
}  // namespace cltally::test::driver

using namespace cltally::test::driver;

// A macro's argument cannot be put in parentheses where it declares a name.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define COUNTED(Name, Handle)                                                          \
  cl_int clRetain##Name(Handle handle) { return REAL(clRetain##Name).retain(handle); } \
  cl_int clRelease##Name(Handle handle) { return REAL(clRelease##Name).release(handle); }
#define QUERY(function, Handle)                                                            \
  cl_int function(Handle handle, cl_uint query, size_t room, void* answer, size_t* size) { \
    return disguised(REAL(function)(handle, query, room, answer, size), query, answer);    \
  }
// NOLINTEND(bugprone-macro-parentheses)

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)
QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetDeviceInfo, cl_device_id)
QUERY(clGetContextInfo, cl_context)
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetKernelInfo, cl_kernel)

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_uint query, size_t room,
                             void* answer, size_t* size) {
  return REAL(clGetProgramBuildInfo)(program, device, query, room, answer, size);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint query, size_t room,
                                void* answer, size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, query, room, answer, size);
  const auto limit = LockedLedger()->group_limit;
  if (status == CL_SUCCESS && query == CL_KERNEL_WORK_GROUP_SIZE && limit)
    *static_cast<size_t*>(answer) = *limit;
  return status;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  return REAL(clGetPlatformIDs)(room, ids, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                      cl_uint* count) {
  return REAL(clGetDeviceIDs)(platform, type, room, ids, count);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return REAL(clCreateContext).create({.kind = "context"}, status, properties, count, devices, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  const Object queue = {.kind = "queue",
                        .in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0};
  return REAL(clCreateCommandQueue).create(queue, status, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  const auto limit = LockedLedger()->memory_limit;
  if (limit && buffer_bytes() + bytes > *limit) {
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  constexpr size_t most_rubbish = 64U << 20U;
  std::string rubbish;
  if (host == nullptr && bytes <= most_rubbish) {
    host = rubbish.assign(bytes, '\x7b').data();
    flags |= CL_MEM_COPY_HOST_PTR;
  }
  return REAL(clCreateBuffer).create({.kind = "buffer", .bytes = bytes}, status, context, flags, bytes, host);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
  return REAL(clCreateSubBuffer).create({.kind = "buffer"}, status, parent, flags, type, region);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void (*notify)(cl_mem, void*), void* data) {
  return REAL(clSetMemObjectDestructorCallback)(buffer, notify, data);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  return REAL(clCreateProgramWithSource).create({.kind = "program"}, status, context, count, texts, sizes);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* each_status,
                                     cl_int* status) {
  return REAL(clCreateProgramWithBinary)
      .create({.kind = "program"}, status, context, count, devices, sizes, binaries, each_status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  const auto action = std::exchange(LockedLedger()->before_build, nullptr);
  if (action) action();
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return REAL(clCreateKernel).create({.kind = "kernel"}, status, program, name);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint made = 0;
  const cl_int status = REAL(clCreateKernelsInProgram)(program, room, kernels, &made);
  if (status != CL_SUCCESS) return status;
  for (cl_uint k = 0; kernels != nullptr && k < made; ++k)
    LockedLedger()->objects[kernels[k]] = {.kind = "kernel"};
  if (count != nullptr) *count = made;
  return status;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  return REAL(clSetKernelArg)(kernel, position, size, value);
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return REAL(clCreateUserEvent).create({.kind = "event"}, status, context);
}

cl_int clGetEventInfo(cl_event event, cl_uint query, size_t room, void* answer, size_t* size) {
  const cl_int status = REAL(clGetEventInfo)(event, query, room, answer, size);
  if (status == CL_SUCCESS && query == CL_EVENT_COMMAND_EXECUTION_STATUS && answer != nullptr &&
      LockedLedger()->objects.at(event).cancelled) {
    *static_cast<cl_int*>(answer) = cancellation;
  }
  return status;
}

cl_int clSetEventCallback(cl_event event, cl_int status, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                          void* data) {
  return REAL(clSetEventCallback)(event, status, notify, data);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = REAL(clWaitForEvents)(count, events);
  if (status != CL_SUCCESS) return status;
  const auto is_cancelled = [](cl_event event) { return LockedLedger()->await(event); };
  return std::count_if(events, events + count, is_cancelled) != 0 ? cancellation : CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue) {
  const cl_int status = REAL(clFlush)(queue);
  if (status == CL_SUCCESS) LockedLedger()->flush(queue);
  return status;
}

cl_int clFinish(cl_command_queue queue) {
  const cl_int status = REAL(clFinish)(queue);
  if (status != CL_SUCCESS) return status;
  const LockedLedger ledger;
  ledger->flush(queue);
  ledger->awaited = ledger->commands;
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offsets,
                              const size_t* items, const size_t* group, cl_uint count, const cl_event* waits,
                              cl_event* event) {
  if (group != nullptr && group[0] > LockedLedger()->group_limit.value_or(SIZE_MAX))
    return CL_INVALID_WORK_GROUP_SIZE;
  return enqueue(REAL(clEnqueueNDRangeKernel), {queue, count, waits, event, false, items[0] == 0}, kernel,
                 axes, offsets, items, group);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t first, size_t bytes, cl_uint count, const cl_event* waits,
                           cl_event* event) {
  return enqueue(REAL(clEnqueueFillBuffer), {queue, count, waits, event, false, bytes == 0}, buffer, pattern,
                 pattern_size, first, bytes);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t first, size_t bytes,
                           void* to, cl_uint count, const cl_event* waits, cl_event* event) {
  return enqueue(REAL(clEnqueueReadBuffer), {queue, count, waits, event, blocks != 0, bytes == 0}, buffer,
                 blocks, first, bytes, to);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t first, size_t bytes,
                            const void* from, cl_uint count, const cl_event* waits, cl_event* event) {
  return enqueue(REAL(clEnqueueWriteBuffer), {queue, count, waits, event, blocks != 0, bytes == 0}, buffer,
                 blocks, first, bytes, from);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_first, size_t to_first,
                           size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  return enqueue(REAL(clEnqueueCopyBuffer), {queue, count, waits, event, false, bytes == 0}, from, to,
                 from_first, to_first, bytes);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t first, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event,
                         cl_int* status) {
  const auto& real = REAL(clEnqueueMapBuffer);
  void* mapped = nullptr;
  const cl_int answer =
      submit(real, {queue, count, waits, event, blocks != 0, bytes == 0}, [&](auto... events) {
        cl_int inner = CL_SUCCESS;
        mapped = real.function(queue, buffer, blocks, flags, first, bytes, events..., &inner);
        return inner;
      });
  if (status != nullptr) *status = answer;
  return mapped;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return enqueue(REAL(clEnqueueUnmapMemObject), {queue, count, waits, event}, buffer, mapped);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits,
                                   cl_event* event) {
  return enqueue(REAL(clEnqueueMarkerWithWaitList), {queue, count, waits, event});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits,
                                    cl_event* event) {
  return enqueue(REAL(clEnqueueBarrierWithWaitList), {queue, count, waits, event});
}
