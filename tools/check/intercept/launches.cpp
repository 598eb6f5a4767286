// Launches, checked as strictly as a GPU's driver checks them.
#include <fmt/core.h>
#include <fnmatch.h>

#include <cstdlib>
#include <sstream>

#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

/// True if the setting is absent, or `accepts` one of its entries.
template <typename Accepts>
bool passes(const char* variable, Accepts accepts) {
  const char* setting = std::getenv(variable);
  if (setting == nullptr) return true;
  for (std::istringstream entries(setting); entries;) {
    if (accepts(entries)) return true;
  }
  return false;
}

bool is_chosen(const std::string& kernel, std::uint64_t number) {
  const auto names_kernel = [&](std::istream& entries) {
    std::string pattern;
    return entries >> pattern && fnmatch(pattern.c_str(), kernel.c_str(), 0) == 0;
  };
  const auto holds_number = [&](std::istream& entries) {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    return entries >> first >> last && first <= number && number <= last;
  };
  return passes(channel::kernels_variable, names_kernel) && passes(channel::launches_variable, holds_number);
}

/// `problem` says why the device cannot run a launch of this shape.
cl_int check_limits(cl_command_queue queue, cl_kernel kernel, const LaunchShape& shape, Finding& problem) {
  auto* device = query<cl_device_id>(driver().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto limit = query<size_t>(driver().clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  if (const size_t items = volume(shape.local); items == 0 || items > limit) {
    problem.summary = fmt::format("the work-group has {}, but the device allows 1 to {}",
                                  counted(items, "work-item"), limit);
    problem.exceeds_device_limit = items > 0;
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  const auto bytes =
      query<cl_ulong>(driver().clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
  const auto room = query<cl_ulong>(driver().clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  // NVIDIA's driver counts some bytes of its own, and refuses a launch itself.
  constexpr cl_uint nvidia = 0x10DE;
  if (bytes <= room || query<cl_uint>(driver().clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == nvidia)
    return CL_SUCCESS;
  problem.summary = fmt::format("the kernel needs {} of local memory, but the device has {}",
                                counted(bytes, "byte"), counted(room, "byte"));
  problem.exceeds_device_limit = true;
  return CL_OUT_OF_RESOURCES;
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                          const size_t* global, const size_t* local, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  Call& call = *current_call();
  call.object = kernel;
  if (kernel == nullptr || queue == nullptr) {
    call.is_harmless = !host_state().lost_kernels.empty();
    return kernel == nullptr ? CL_INVALID_KERNEL : CL_INVALID_COMMAND_QUEUE;
  }
  const auto launch = call.launch = std::make_shared<QueuedLaunch>();
  if (const cl_int status = check_arguments(kernel, launch->arguments); status != CL_SUCCESS) return status;
  const auto refuse = [&](cl_int status) {
    locate(call.finding, kernel, "this kernel did not run");
    call.finding.launch = launch->shape;
    return status;
  };
  auto* context = query<cl_context>(driver().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  if (context != query<cl_context>(driver().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) ||
      std::any_of(launch->arguments.begin(), launch->arguments.end(),
                  [&](const Argument& a) { return a.view.buffer && a.view.context != context; })) {
    return refuse(CL_INVALID_CONTEXT);
  }
  if (dimensions < 1 || dimensions > 3) return refuse(CL_INVALID_WORK_DIMENSION);
  if (global == nullptr) return refuse(CL_INVALID_GLOBAL_WORK_SIZE);

  launch->kernel = name_of(kernel);
  launch->shape.number = journal().activity().launches_queued + 1;
  launch->shape.global.assign(global, global + dimensions);
  if (local != nullptr) launch->shape.local.assign(local, local + dimensions);
  launch->is_chosen = is_chosen(launch->kernel, launch->shape.number);
  if (launch->is_chosen && !user_event_is_open()) launch->caller = Caller::current();
  call.command.name = fmt::format("launch {} of kernel {}", launch->shape.number, launch->kernel);
  cl_int status = check_limits(queue, kernel, launch->shape, call.finding);
  if (status != CL_SUCCESS) return refuse(status);
  status = driver().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                           waits, event);
  if (status != CL_SUCCESS) return refuse(status);

  ++journal().activity().launches_queued;
  forgive_replaced_builds();
  if (!launch->is_chosen) launch->assume_everything_written();
  if (!run_now(queue)) return status;
  const Journal::During during(*launch);
  for (QueuedLaunch::Touch& touch : launch->touches) {
    check_order(*touch.buffer, call.command, touch.mode, std::move(touch.bytes));
  }
  return status;
}

cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  const size_t one = 1;
  return launch(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* into,
                                   size_t* size_needed) {
  Call& call = *current_call();
  call.detail = name;
  size_t size = 0;
  if (into != nullptr && driver().clGetDeviceInfo(device, name, 0, nullptr, &size) == CL_SUCCESS &&
      capacity < size) {
    call.driver_message =
        fmt::format("param_value_size is {}, but the answer takes {}", capacity, counted(size, "byte"));
  }
  return driver().clGetDeviceInfo(device, name, capacity, into, size_needed);
}

}  // namespace

void hook_launches(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = get_device_info;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueTask = launch_task;
}

}  // namespace cltally::check
