// Which part of which buffer each cl_mem stands for.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "check/plugin/api/failures.hpp"
#include "check/plugin/host_state.hpp"
#include "check/plugin/journal.hpp"

namespace cltally::check {
namespace {

std::map<cl_mem, View>& views() {
  static auto& live = *new std::map<cl_mem, View>;
  return live;
}

cl_device_id device_of(cl_context context) {
  return query<cl_device_id>(simulator().clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* status) {
  static bool last_was_too_large = false;
  Call& call = *current_call();

  const auto limit =
      query<cl_ulong>(simulator().clGetDeviceInfo, device_of(context), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (size > limit) {
    call.finding.summary = fmt::format("{} is more than the device's limit of {}", counted(size, "byte"),
                                       counted(limit, "byte"));
    last_was_too_large = true;
    *status = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  }
  cl_mem buffer = simulator().clCreateBuffer(context, flags, size, host, status);
  if (buffer == nullptr) {
    if (size == 0) call.finding.summary = "the size is 0";
    if (*status == CL_INVALID_HOST_PTR) {
      call.finding.summary = host == nullptr ? "the flags ask for a host pointer, but it is null"
                                             : "a host pointer is given, but no flag says to copy or use it";
    }
  }
  // Asking for less is taken as handling the refusal, until the program uses a null buffer.
  if (std::exchange(last_was_too_large, false) && buffer != nullptr) {
    journal().set_withdrawn(host_state().failed_allocation, true);
  }
  return buffer;
}

/// Oclgrind accepts any origin. Real devices refuse a misaligned one, but differ in the alignment.
cl_mem CL_API_CALL create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                     const void* info, cl_int* status) {
  cl_mem part = simulator().clCreateSubBuffer(parent, flags, type, info, status);
  if (part == nullptr) return nullptr;
  const size_t origin = static_cast<const cl_buffer_region*>(info)->origin;
  auto* context = query<cl_context>(simulator().clGetMemObjectInfo, parent, CL_MEM_CONTEXT);
  const size_t alignment =
      query<cl_uint>(simulator().clGetDeviceInfo, device_of(context), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (origin % alignment != 0) {
    journal().record("misaligned sub-buffer", Kind::device_dependent, [&](Finding& finding) {
      finding.summary =
          fmt::format("a sub-buffer starts at byte {}, which is not a multiple of {}", origin, alignment);
      finding.why = "Most devices refuse it with CL_MISALIGNED_SUB_BUFFER_OFFSET.";
      finding.fix =
          "Align the origin to CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is in bits, or pass an offset to the "
          "kernel.";
    });
  }
  return part;
}

}  // namespace

void track(cl_mem memory) {
  const auto get = simulator().clGetMemObjectInfo;
  View view{std::exchange(host_state().newest_buffer, nullptr), query<size_t>(get, memory, CL_MEM_OFFSET),
            query<size_t>(get, memory, CL_MEM_SIZE), query<cl_mem_flags>(get, memory, CL_MEM_FLAGS),
            query<cl_context>(get, memory, CL_MEM_CONTEXT)};
  // Oclgrind makes an image that wraps a buffer from that buffer's address, and allocates nothing.
  cl_mem parent = query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (query<cl_mem_object_type>(get, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    parent = query<cl_mem>(simulator().clGetImageInfo, memory, CL_IMAGE_BUFFER);
  }
  if (const View* whole = view_of(parent)) view.buffer = whole->buffer;
  if (!view.buffer) view.buffer = std::make_shared<Buffer>();
  views()[memory] = view;
  simulator().clSetMemObjectDestructorCallback(
      memory, [](cl_mem released, void*) { views().erase(released); }, nullptr);
}

const View* view_of(cl_mem memory) {
  const auto entry = views().find(memory);
  return entry == views().end() ? nullptr : &entry->second;
}

void hook_memory(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = create_sub_buffer;
}

}  // namespace cltally::check
