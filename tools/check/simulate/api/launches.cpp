// Work-groups as a GPU's driver would choose and describe them.
#include "check/simulate/api/hooks.hpp"
#include "check/simulate/code/prepare.hpp"

namespace cltally::check {
namespace {

cl_ulong local_memory_of(cl_kernel kernel, cl_device_id device) {
  const auto bytes =
      query<cl_ulong>(simulator().clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
  return bytes - std::min<cl_ulong>(bytes, build_notes(name_of(kernel)).overcounted_local_bytes);
}

cl_int CL_API_CALL get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                  size_t capacity, void* into, size_t* size_needed) {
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
  const std::shared_ptr<QueuedLaunch> queued = current_call()->launch;
  std::vector<std::uint64_t>& group = queued->shape.local;
  if (local == nullptr) {
    auto* device = query<cl_device_id>(simulator().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    const auto chosen =
        choose_group(kernel, device, dimensions, global,
                     query<size_t>(simulator().clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
    group.assign(chosen.begin(), chosen.begin() + dimensions);
  }
  const cl_int status = simulator().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                           group.data(), wait_count, waits, event);
  if (status == CL_SUCCESS) queued_launches().push_back(queued);
  return status;
}

}  // namespace

std::list<std::shared_ptr<QueuedLaunch>>& queued_launches() {
  static auto& launches = *new std::list<std::shared_ptr<QueuedLaunch>>;
  return launches;
}

void mend_launches(cl_icd_dispatch& table) {
  table.clGetKernelWorkGroupInfo = get_group_info;
  table.clEnqueueNDRangeKernel = launch;
}

}  // namespace cltally::check
