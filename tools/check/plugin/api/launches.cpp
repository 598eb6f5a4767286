// Launches, checked as strictly as a GPU's driver checks them.
#include <fmt/core.h>

#include "check/plugin/api/failures.hpp"
#include "check/plugin/api/signature.hpp"
#include "check/plugin/code/prepare.hpp"
#include "check/plugin/host_state.hpp"
#include "check/plugin/journal.hpp"

namespace cltally::check {
namespace {

cl_ulong local_memory_of(cl_kernel kernel, cl_device_id device) {
  const auto bytes =
      query<cl_ulong>(simulator().clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
  return bytes - std::min<cl_ulong>(bytes, build_notes(name_of(kernel)).overcounted_local_bytes);
}

cl_int CL_API_CALL get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                  size_t capacity, void* into, size_t* size_needed) {
  current_call()->detail = name;
  if (device == nullptr) {  // Allowed where there is one device, but not by Oclgrind.
    auto* context = query<cl_context>(simulator().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT);
    device = query<cl_device_id>(simulator().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  }
  const cl_int status =
      simulator().clGetKernelWorkGroupInfo(kernel, device, name, capacity, into, size_needed);
  if (status != CL_SUCCESS || into == nullptr) return status;
  if (name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) *static_cast<size_t*>(into) = 32;
  if (name == CL_KERNEL_LOCAL_MEM_SIZE) *static_cast<cl_ulong*>(into) = local_memory_of(kernel, device);
  return status;
}

/// Left to itself Oclgrind makes work-groups of one, in which no barrier or local array can go wrong.
std::array<size_t, 3> choose_group(cl_kernel kernel, cl_device_id device, cl_uint dimensions,
                                   const size_t* global, size_t limit) {
  auto group = query<std::array<size_t, 3>>(simulator().clGetKernelWorkGroupInfo, kernel, device,
                                            CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (group[0] != 0) return group;
  size_t room = std::min<size_t>(limit, 256);
  for (cl_uint axis = 0; axis < dimensions; room /= group[axis++]) {
    for (group[axis] = std::clamp<size_t>(global[axis], 1, room); global[axis] % group[axis] != 0;)
      --group[axis];
  }
  return group;
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                          const size_t* global, const size_t* local, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  Call& call = *current_call();
  call.object = kernel;
  if (kernel == nullptr) {
    call.is_harmless = !host_state().lost_kernels.empty();
    return CL_INVALID_KERNEL;
  }
  std::vector<View> views;
  if (const cl_int status = check_arguments(kernel, views); status != CL_SUCCESS) return status;
  const auto refuse = [&](cl_int status, const std::string& summary, bool too_large) {
    locate(call.finding, kernel, "", "this kernel did not run");
    call.finding.summary = summary;
    call.finding.exceeds_device_limit = too_large;
    return status;
  };
  auto* context = query<cl_context>(simulator().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  if (context != query<cl_context>(simulator().clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) ||
      std::any_of(views.begin(), views.end(),
                  [&](auto& view) { return view.buffer && view.context != context; })) {
    return refuse(CL_INVALID_CONTEXT, "", false);
  }
  if (dimensions < 1 || dimensions > 3) return refuse(CL_INVALID_WORK_DIMENSION, "", false);
  if (global == nullptr) return refuse(CL_INVALID_GLOBAL_WORK_SIZE, "", false);

  auto* device = query<cl_device_id>(simulator().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const auto limit = query<size_t>(simulator().clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  std::array<size_t, 3> group{1, 1, 1};
  if (local == nullptr) group = choose_group(kernel, device, dimensions, global, limit);
  if (local != nullptr) std::copy_n(local, dimensions, group.begin());
  size_t items = 1;
  for (cl_uint axis = 0; axis < dimensions; ++axis) items *= group[axis];
  if (items == 0 || items > limit) {
    return refuse(CL_INVALID_WORK_GROUP_SIZE,
                  fmt::format("the work-group has {}, but the device allows 1 to {}",
                              counted(items, "work-item"), limit),
                  items > 0);
  }
  if (const cl_ulong bytes = local_memory_of(kernel, device); bytes > local_memory_limit()) {
    return refuse(CL_OUT_OF_RESOURCES,
                  fmt::format("the kernel needs {} of local memory, but the device has {}",
                              counted(bytes, "byte"), counted(local_memory_limit(), "byte")),
                  true);
  }

  const cl_int status = simulator().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                           group.data(), wait_count, waits, event);
  if (status != CL_SUCCESS) return refuse(status, "", false);
  host_state().queued_launches.push_back({name_of(kernel), std::move(views)});
  ++journal().activity().launches_queued;
  forgive_replaced_builds();
  return status;
}

cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  const size_t one = 1;
  return launch(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

}  // namespace

void hook_launches(cl_icd_dispatch& table) {
  table.clGetKernelWorkGroupInfo = get_group_info;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueTask = launch_task;
}

}  // namespace cltally::check
